"""Naming columns, so that a name from a schema or a source never hides another."""

from collections.abc import Hashable, Iterable
from typing import Any

from chartmark.tabular.sinks import Cell, Column

Row = dict[Any, Cell]
"""Cells by key: a fixed column's name, or a tuple for one that the data brings."""
Columns = dict[Hashable, Column]

_KINDS: dict[str, Any] = {"": "text", "i": "integer", "n": "number", "d": "date", "t": "time"}


def fixed(spec: str) -> list[tuple[Hashable, Column]]:
    """Columns from names, each text unless it ends in a colon and its kind's first letter."""
    parts = (word.partition(":") for word in spec.split())
    return [(name, Column(name, _KINDS[kind])) for name, _, kind in parts]


def distinct(*groups: Iterable[tuple[Hashable, Column]]) -> Columns:
    """The columns in order. One whose name is taken, in any letter case, gets a number."""
    columns = {key: column for group in groups for key, column in group}
    taken = {key.casefold() for key in columns if isinstance(key, str)}
    for key, column in columns.items():
        if not isinstance(key, str):
            name, number = column.name, 1
            while name.casefold() in taken:
                number += 1
                name = f"{column.name}_{number}"
            taken.add(name.casefold())
            columns[key] = column._replace(name=name)
    return columns


def joined(texts: Iterable[str]) -> str | None:
    return "; ".join(dict.fromkeys(texts)) or None
