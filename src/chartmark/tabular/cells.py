"""Putting text in a spreadsheet's cells so that it reads back exactly."""

import re
from typing import Final

from chartmark.tabular.sinks import LONGEST_CELL, defused

CONTINUED: Final = re.compile(r"(.+) \(continued \d+\)", re.DOTALL)
"""The header of a column that carries on where another's cell was full."""

_ESCAPE: Final = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")


def guarded(text: str) -> str:
    """Like `defused`, but text that only looks defused gets an apostrophe too."""
    bare = text.lstrip("'")
    return text if defused(bare) == bare else f"'{text}"


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guarded(cell[1:]) == cell else cell


def unescaped(cell: str) -> str:
    """A workbook spells the characters that XML cannot hold as _x000D_."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell) if "_x" in cell else cell


def pieces(text: str) -> list[str]:
    """The text as cells of a workbook: one, unless it is too long."""
    found, start = [], 0
    while start < len(text):
        units = text[start : start + LONGEST_CELL].encode("utf-16-le")
        found.append(units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore"))
        start += len(found[-1])
    return found
