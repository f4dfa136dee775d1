"""Names for implementations, imported only when asked for."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar, cast

from chartmark.core.errors import unknown_name
from chartmark.core.plugins import load_plugins

T = TypeVar("T")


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
