"""A table whatever its file format: named columns, and rows of text."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NamedTuple

from chartmark.core import UsageError

_ID_OR_DATE: Final = re.compile(r"\d[\d/.: T-]{4,}")


class Row(NamedTuple):
    line: int
    """Where the row starts in its file."""
    cells: list[str]
    """One for each column, exactly as written."""


@lru_cache(4096)
def plain_name(name: str) -> str:
    """A column's name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@dataclass(frozen=True)
class Table:
    """`name` is the file as messages call it. `rows` can be read once."""

    name: str
    columns: tuple[str, ...]
    rows: Iterator[Row]

    def column(self, wanted: str, option: str) -> int:
        """The place of the column that the user named with this option."""
        places = [n for n, name in enumerate(self.columns) if name == wanted]
        places = places or self._named({plain_name(wanted)})
        if len(places) != 1:
            fault = "several columns called" if places else "no column"
            raise self.doubt(f"has {fault} {wanted!r}", option)
        return places[0]

    def recognise(self, ranks: Sequence[Collection[str]], option: str) -> int | None:
        """The place of the column with an obvious name: one in the earliest group that has any."""
        for names in ranks:
            places = self._named({plain_name(name) for name in names})
            if len(places) > 1:
                rivals = " or ".join(repr(self.columns[place]) for place in places)
                raise self.doubt(f"has more than one likely column: {rivals}", option)
            if places:
                return places[0]
        return None

    def doubt(self, fault: str, option: str) -> UsageError:
        """The error that asks the user to choose a column."""
        # In a file with no header these are data, which a message must not repeat.
        if any(_ID_OR_DATE.fullmatch(name) for name in self.columns):
            return UsageError(f"{self.name} {fault}. Its first row seems to be data: add a header.")
        names = [name if len(name) <= 40 else "(a long cell)" for name in self.columns if name]
        return UsageError(f"{self.name} {fault}. Give {option} one of: {', '.join(names)}.")

    def _named(self, names: set[str]) -> list[int]:
        return [n for n, name in enumerate(self.columns) if name and plain_name(name) in names]


def cell_text(value: object) -> str:
    """A typed value as text. A data frame with a gap holds its whole numbers as 12.0."""
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
