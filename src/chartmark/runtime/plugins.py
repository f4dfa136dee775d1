"""Registries of formats, models and strategies, and the user's own files that add to them."""

import os
import runpy
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Final, Generic, TypeVar, cast

from chartmark.core.errors import InputError, unknown_name

VARIABLE: Final = "CHARTMARK_PLUGINS"
"""Worker processes inherit it. Nothing else, such as a model or a project, can name a file."""
_loaded: set[Path] = set()
T = TypeVar("T")


def plugin_files() -> list[Path]:
    return [
        Path(name).absolute() for name in os.environ.get(VARIABLE, "").split(os.pathsep) if name
    ]


def use_plugin(path: str | os.PathLike[str]) -> None:
    """Run a file that registers models or strategies, here and in every worker process."""
    _load(file := Path(path).absolute())
    os.environ[VARIABLE] = os.pathsep.join(map(str, dict.fromkeys([*plugin_files(), file])))


def load_plugins() -> None:
    for file in plugin_files():
        _load(file)


def _load(file: Path) -> None:
    if file not in _loaded:
        if not file.is_file():
            raise InputError(file, None, "There is no such plug-in", "Name a Python file")
        _loaded.add(file)
        runpy.run_path(str(file))


class Registry(Generic[T]):
    """Maps a name to `"module:attribute"` or to the implementation. The first is the default."""

    def __init__(self, kind: str, entries: Mapping[str, str]) -> None:
        self.kind = kind
        self._entries: dict[str, str | T] = dict(entries)

    def __iter__(self) -> Iterator[str]:
        load_plugins()
        return iter(self._entries)

    def __contains__(self, name: object) -> bool:
        load_plugins()
        return name in self._entries

    def check(self, name: str) -> None:
        if name not in self:
            raise unknown_name(self.kind, name, self._entries)

    def __getitem__(self, name: str) -> T:
        self.check(name)
        entry = self._entries[name]
        if not isinstance(entry, str):
            return entry
        module, _, attribute = entry.partition(":")
        return cast(T, getattr(import_module(module), attribute))

    def register(self, name: str, implementation: T) -> None:
        self._entries[name] = implementation
