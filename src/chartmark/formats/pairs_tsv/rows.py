"""The rows of a table of pairs, checked and gathered by note."""

import csv
import hashlib
import marshal
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import groupby, islice, pairwise
from operator import itemgetter
from typing import Final, NamedTuple

from chartmark.core import InputError, InvalidValueError
from chartmark.formats.common.marks import PREDICTED, in_words
from chartmark.formats.common.source import SourceFile
from chartmark.formats.pairs_tsv.marking import MarkedSentence, unmark
from chartmark.runtime.temporary import nameless_database
from chartmark.tabular.lines import LONGEST_LINE

HEADER: Final = "\t".join("12345678")
NO_RELATION: Final = "NonRel"
NEGATIVE: Final = frozenset({"nonrel", "neg", "no_relation"})
"""The spellings of "no" that the published tool uses or suggests, in lower case."""

_COLUMNS: Final = "label, sentence 1, sentence 2, type 1, type 2, id 1, id 2 and file name"
_WIDTHS: Final = (3, 5, 7, 8)
_UNNAMED: Final = "Entity"
_SEPARATORS: Final = "\t;,|"
_ABOVE: Final = 10
"""Filled lines that may stand above the first row: titles and the header."""
_MARKER: Final = re.compile(r"\[[se][12]\]", re.IGNORECASE)
_QUOTED: Final = re.compile(r'"[^"]*(?:""[^"]*)*"')


class Argument(NamedTuple):
    marked: MarkedSentence
    label: str
    id: str


class PairRow(NamedTuple):
    line: int
    label: str
    head: Argument
    tail: Argument


def _cells(line: str, separator: str) -> list[str]:
    # The published tool never quotes, so in its files a quote may open a cell and never close.
    if separator == "\t":
        return line.split("\t")
    csv.field_size_limit(LONGEST_LINE)
    return next(csv.reader([line], delimiter=separator), [])


def _separator(line: str, file: SourceFile) -> str | None:
    """What parts the cells, if the line has a label and then the two marked sentences."""
    if not _MARKER.search(line):
        return None
    # The commas of a note that mentions the markers must not pass for separators.
    for separator in "\t" if "\t" in line or file.suffix == ".txt" else _SEPARATORS:
        first, *rest = _cells(line.lower(), separator)
        plain = separator == "\t" or not set(first) & set(_SEPARATORS)
        if plain and any("[s1]" in a and "[s2]" in b for a, b in pairwise(filter(None, rest))):
            return separator
    return None


def _filled(file: SourceFile) -> Iterator[tuple[int, str]]:
    return (entry for entry in file.lines() if entry[1].strip(f' "\xa0{_SEPARATORS}'))


def starts_like_pairs(file: SourceFile) -> bool:
    if file.head.partition(f" {PREDICTED}=")[0].strip() == HEADER:
        return True
    if "[s1]" not in file.head.lower() or file.head.lstrip().startswith(("{", "[", "<")):
        return False
    lines = [line for line in file.head.splitlines() if line.strip()][: _ABOVE + 1]
    if len(lines) < 3:  # The head may have ended inside a very long first row.
        lines = [line for _, line in islice(_filled(file), 3)]
    return any(_separator(line, file) for line in lines)


def header_marks(file: SourceFile) -> dict[str, str]:
    """They stand for all of the file's notes."""
    headers = (line for _, line in file.lines() if PREDICTED in line and not _MARKER.search(line))
    return in_words(next(headers, ""))


def _table(file: SourceFile) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row below the header, as they stand."""
    top = list(islice(_filled(file), _ABOVE + 1))
    separator = next(filter(None, (_separator(line, file) for _, line in top)), None)
    if separator is None and len(top) > 1:
        cause = "Found no row with a label and two marked sentences"
        raise file.error(top[1][0], cause, f"Give tab-separated columns: {_COLUMNS}")
    above, blank, headed, started = set(), set[int](), False, False
    for number, line in _filled(file):
        cells = _cells(line, separator or "\t")
        if not started:
            # A title has a cell or two. A second full line is a row that lacks its markers.
            full = sum(map(bool, cells)) >= _WIDTHS[0]
            started = bool(_MARKER.search(line) or (full and headed))
            if not started:
                above.add(line)
                if full:
                    # A column with no name is empty, or holds a data frame's row numbers.
                    named = _plain(cells, quoted=False)
                    headed, blank = True, {n for n, name in enumerate(named) if not name}
        # Files joined end to end repeat their header.
        if line not in above and line.partition(f" {PREDICTED}=")[0] != HEADER:
            yield number, [cell for n, cell in enumerate(cells) if n not in blank]


def _saved_by_spreadsheet(file: SourceFile) -> bool:
    """Whether every quote in the file belongs to a properly quoted cell."""
    cells = (cell for _, line in _filled(file) if '"' in line for cell in line.split("\t"))
    return all(_QUOTED.fullmatch(cell) for cell in cells if '"' in cell)


def _plain(cells: list[str], quoted: bool) -> list[str]:
    if quoted:
        cells = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in cells]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _row(
    line: int, cells: list[str], width: int, parse: Callable[[str, int], MarkedSentence]
) -> PairRow:
    if len(cells) != width or width not in _WIDTHS:
        count = "one cell" if len(cells) == 1 else f"{len(cells)} cells"
        wanted = f"other rows have {width}" if width in _WIDTHS else "needs 3, 5, 7 or 8"
        raise InvalidValueError(
            f"The row has {count} but {wanted}. The columns are {_COLUMNS}, "
            "and none may hold a tab or a line break."
        )
    cells = cells + [""] * (8 - width)
    head, tail = (
        Argument(parse(cells[side], side), cells[side + 2] or _UNNAMED, cells[side + 4])
        for side in (1, 2)
    )
    return PairRow(line, cells[0], head, tail)


def _spill(file: SourceFile, database: sqlite3.Connection) -> None:
    """Check each row and file it under its note, since the rows of a note may lie anywhere."""
    quoted, width, parse = _saved_by_spreadsheet(file), 0, lru_cache(256)(unmark)
    for line, raw in _table(file):
        cells = _plain(raw, quoted)
        width = width or (len(cells) if len(cells) in _WIDTHS else 0)
        try:
            row = _row(line, cells, width, parse)
        except InvalidValueError as error:
            # The other rows stay true without it: a pair that is not listed is unknown.
            file.source.fail(InputError(file.location, line, str(error)))
            continue
        sentence = min(row.head.marked.letters, row.tail.marked.letters)
        note = cells[7] if width == 8 else hashlib.sha256(sentence.encode()).digest()
        database.execute("INSERT INTO rows VALUES (?, ?, ?)", (line, note, marshal.dumps(cells)))


def grouped_rows(file: SourceFile) -> Iterator[tuple[str, list[PairRow]]]:
    """Each note's id and rows. Without file names, the rows of one sentence make a note."""
    table = "CREATE TABLE rows (line INTEGER PRIMARY KEY, note, cells)"
    with closing(nameless_database(table)) as database:
        _spill(file, database)
        database.execute("CREATE INDEX by_note ON rows (note)")
        found = database.execute(
            "SELECT note, line, cells FROM rows JOIN (SELECT note, min(line) AS first FROM rows "
            "GROUP BY note) USING (note) ORDER BY first, line"
        )
        for number, (note, stored) in enumerate(groupby(found, itemgetter(0)), 1):
            parse = lru_cache(None)(unmark)
            loaded = ((line, marshal.loads(cells)) for _, line, cells in stored)
            rows = [_row(line, cells, len(cells), parse) for line, cells in loaded]
            yield note if isinstance(note, str) else f"{file.name}-{number}", rows
