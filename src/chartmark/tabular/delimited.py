"""CSV and TSV: finding the separator and the header, then streaming the rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from itertools import chain, islice, tee
from typing import IO, NamedTuple

from chartmark.core import InputError
from chartmark.tabular.header import SAMPLE, filled, first_full_row, named_row
from chartmark.tabular.lines import LONGEST_LINE, read_lines
from chartmark.tabular.table import Row, Table, plain_name

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\ud800"
"""No decoded text holds a lone surrogate."""
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])"?[\t;,|]*\s*', re.IGNORECASE)
_FOOTER = re.compile(r"\(\d+ rows?(?:\(s\))?(?: affected)?\)\s*")
"""What database clients print below a result."""


class _Dialect(NamedTuple):
    """One way to read a file. The greatest is the likeliest."""

    named: bool
    """Whether the header holds an expected name."""
    regular: float
    """The share of the rows below the header that are as wide as it is."""
    width: int
    header: int
    separator: str


def read_delimited(
    stream: IO[bytes],
    name: str,
    encoding: str = "utf-8",
    expected: Iterable[str] = (),
    on_bad_row: Callable[[InputError], None] | None = None,
    *,
    ragged: bool = True,
) -> Table:
    """The table in an open file, which must stay open while the rows are read.

    `expected` are names that the header may hold. They tell it from a title above it.
    A row with too many cells is passed to `on_bad_row`, or else raises. Unless `ragged`, so
    is a lone cell, which is likely to be the rest of a text whose line break was not quoted.
    """
    csv.field_size_limit(LONGEST_LINE)
    lines = read_lines(stream, name, encoding)
    first = next(lines, "")
    declared = _DECLARED.fullmatch(first)
    # A blank line stands in for Excel's, so that line numbers stay right.
    (text,) = tee(chain(["\n" if declared else first], lines), 1)
    names = set(map(plain_name, expected))
    layout = _likeliest(text, declared[1] if declared else _SEPARATORS, names)
    rows = islice(_rows(text, layout.separator, name), layout.header, None)
    header = next(rows, None)
    if header is None:
        raise InputError(name, None, "The file is empty")
    columns = tuple(cell.strip() for cell in header.cells)
    return Table(name, columns, _squared(rows, len(columns), name, on_bad_row, ragged))


def _likeliest(lines: Iterator[str], separators: str, names: set[str]) -> _Dialect:
    layouts = [_layout(_sample(lines, mark), mark, names) for mark in separators]
    best = max(filter(None, layouts), key=lambda layout: layout[:3], default=None)
    header = named_row(_sample(lines, _NO_SEPARATOR), names, 1)
    # The cells of a single column may hold commas, but seldom as many in every row.
    if best and (best.named or best.regular >= (0.6 if header is None else 0.95)):
        return best
    return _Dialect(header is not None, 1, 1, header or 0, _NO_SEPARATOR)


def _sample(lines: Iterator[str], separator: str) -> list[list[str]]:
    found: list[list[str]] = []
    with suppress(csv.Error):
        for row in islice(_records(copy(lines), separator, strict=False), SAMPLE):
            found.append(row.cells)
    return found


def _layout(sample: list[list[str]], separator: str, names: set[str]) -> _Dialect | None:
    named = named_row(sample, names, 2)
    header = first_full_row(sample) if named is None else named
    if header is None:
        return None
    width, body = len(sample[header]), sample[header + 1 :]
    regular = sum(len(cells) == width for cells in body) / len(body) if body else header == 0
    return _Dialect(named is not None, regular, width, header, separator)


def _records(lines: Iterator[str], separator: str, *, strict: bool) -> Iterator[Row]:
    """The rows that are not blank. A `csv.Error` holds the line on which the bad row starts."""
    reader, line = csv.reader(lines, delimiter=separator, strict=strict), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None


def _rows(lines: Iterator[str], separator: str, name: str) -> Iterator[Row]:
    try:
        yield from _records(lines, separator, strict=True)
    except csv.Error as error:
        cause = (
            "A quoted cell is never closed, has text after its closing quote, "
            f"or is over {LONGEST_LINE:,} characters"
        )
        remedy = 'Quote the whole cell, and write each " inside it as ""'
        raise InputError(name, error.args[0], cause, remedy) from None


def _squared(
    rows: Iterator[Row],
    width: int,
    name: str,
    on_bad_row: Callable[[InputError], None] | None,
    ragged: bool,
) -> Iterator[Row]:
    for row in rows:
        cells = row.cells
        if len(cells) != width:
            if len(cells) == 1 and _FOOTER.fullmatch(cells[0]):
                continue
            if filled(cells[width:]) or (len(cells) == 1 and not ragged):
                count = "one cell" if len(cells) == 1 else f"{len(cells)} cells"
                cause = f"The row has {count} but the header has {width}"
                remedy = "Quote any cell that holds the separator or a line break"
                error = InputError(name, row.line, cause, remedy)
                if on_bad_row is None:
                    raise error
                on_bad_row(error)
                continue
            cells[:] = (cells + [""] * width)[:width]
        yield row
