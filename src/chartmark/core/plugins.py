"""The user's own Python files, which register models and strategies."""

import os
import runpy
from pathlib import Path
from typing import Final

from chartmark.core.errors import InputError

VARIABLE: Final = "CHARTMARK_PLUGINS"
"""Worker processes inherit it. Nothing else, such as a model or a project, can name a file."""

_loaded: set[Path] = set()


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
