"""Telling a table's header from a title above it."""

from statistics import mode
from typing import Final

from chartmark.tabular.table import plain_name

SAMPLE: Final = 60
"""Rows from which the layout is judged."""


def named_row(sample: list[list[str]], names: set[str], narrowest: int) -> int | None:
    """The first row with an expected name, unless it is a title or lies among the data."""
    full = first_full_row(sample)
    for place, cells in enumerate(sample[: 3 + (full or 0)]):
        title = full is not None and place < full and filled(cells) == 1
        named = any(len(cell) < 100 and plain_name(cell) in names for cell in cells)
        if named and len(cells) >= narrowest and not title:
            return place
    return None


def first_full_row(sample: list[list[str]]) -> int | None:
    """The first row that is as wide as most and mostly filled, as a title is not."""
    width = mode(map(len, reversed(sample))) if sample else 0
    if width < 2:
        return None
    fullest = max(filled(cells[:width]) for cells in sample)
    wide = (n for n, cells in enumerate(sample) if len(cells) >= width)
    return next((n for n in wide if filled(sample[n]) > fullest * 0.6), None)


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
