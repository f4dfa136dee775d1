"""The sheets of an Excel workbook, as tables.

The XML is streamed here because openpyxl keeps every shared string, and so every note, in memory,
and reads a formula that was never calculated as an empty cell.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any, Final
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string

from chartmark.core import InputError
from chartmark.runtime.temporary import nameless_file
from chartmark.tabular.cells import CONTINUED, unescaped
from chartmark.tabular.dates import EXCEL_EPOCH
from chartmark.tabular.header import SAMPLE, first_full_row, named_row
from chartmark.tabular.table import Row, Table, cell_text, plain_name

_MAX_RATIO: Final = 200
_SMALL: Final = 50_000_000


@contextmanager
def open_workbook(
    stream: IO[bytes], name: str, expected: Iterable[str] = ()
) -> Iterator[list[Table]]:
    """A table for each visible sheet that holds anything. The stream must be seekable."""
    names, packed = set(map(plain_name, expected)), stream.seek(0, 2)
    with nameless_file(in_memory=8 << 20) as strings:
        with _refusing(name):
            archive = ZipFile(stream)
            if sum(part.file_size for part in archive.infolist()) > max(
                _SMALL, _MAX_RATIO * packed
            ):
                cause = f"This workbook unpacks to over {_MAX_RATIO} times its size"
                raise InputError(name, None, cause, "If you trust it, save it as CSV")
            book = _Book(archive, strings, name)
        several = len(book.sheets) > 1
        tables = [
            _table(f"{name} (sheet {title})" if several else name, book.rows(part), names)
            for title, part in book.sheets
        ]
        if not any(tables):
            raise InputError(name, None, "The workbook is empty")
        yield list(filter(None, tables))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, etree.XMLSyntaxError, LookupError, ValueError, RuntimeError):
        cause = "This workbook is damaged, has a password, or is in the old .xls format"
        raise InputError(name, None, cause, "Save it again as .xlsx or CSV") from None


def _table(name: str, rows: Iterator[Row], names: set[str]) -> Table | None:
    if not (first := list(islice(rows, SAMPLE))):
        return None
    width = max(len(row.cells) for row in first)
    sample = [row.cells + [""] * (width - len(row.cells)) for row in first]
    header = named_row(sample, names, 1)
    if header is None:
        header = first_full_row(sample) or 0
    columns = [cell.strip() for cell in sample[header]]
    parts = [
        (place, columns.index(found[1]))
        for place, column in enumerate(columns)
        if (found := CONTINUED.fullmatch(column)) and found[1] in columns[:place]
    ]
    body = _squared(chain(first[header + 1 :], rows), width, parts)
    rest = {place for place, _ in parts}
    return Table(name, tuple(c for place, c in enumerate(columns) if place not in rest), body)


def _squared(rows: Iterator[Row], width: int, parts: list[tuple[int, int]]) -> Iterator[Row]:
    """Rows as wide as the header, with text that was continued in further columns rejoined."""
    for row in rows:
        cells = row.cells
        if len(cells) != width:
            cells[:] = (cells + [""] * width)[:width]
        for place, start in parts:
            cells[start] += cells[place]
        for place, _ in reversed(parts):
            del cells[place]
        yield row


@lru_cache(1024)
def _place(letters: str) -> int:
    return column_index_from_string(letters) - 1


def _string(element: Any) -> str:
    if len(element) == 1 and element[0].tag.endswith("}t"):
        return unescaped(element[0].text or "")
    runs = chain(element.iterfind("{*}t"), element.iterfind("{*}r/{*}t"))
    return unescaped("".join(run.text or "" for run in runs))


class _Book:
    def __init__(self, archive: ZipFile, strings: IO[bytes], name: str) -> None:
        self._archive, self._strings, self._name = archive, strings, name
        links = self._attributes("xl/_rels/workbook.xml.rels", "Relationship")
        paths = {
            key: "xl/" + link["Target"].removeprefix("/").removeprefix("xl/")
            for link in links
            for key in (link["Id"], link["Type"].rpartition("/")[2])
        }
        self.sheets = [
            (sheet["name"], paths[sheet["id"]])
            for sheet in self._attributes("xl/workbook.xml", "sheet")
            if sheet.get("state", "visible") == "visible"
        ]
        settings = self._attributes("xl/workbook.xml", "workbookPr")
        mac = any(found.get("date1904") in ("1", "true") for found in settings)
        self._epoch = datetime(1904, 1, 1) if mac else EXCEL_EPOCH
        self._dated: set[str] = set()
        self._padded: dict[str, int] = {}
        if "styles" in paths:
            self._read_styles(paths["styles"])
        self._ends = array("Q", [0])
        for item in (
            self._elements(paths["sharedStrings"], "si") if "sharedStrings" in paths else ()
        ):
            self._ends.append(self._ends[-1] + strings.write(_string(item).encode()))

    def _elements(self, part: str, tag: str) -> Iterator[Any]:
        with self._archive.open(part) as stream:
            if b"<!DOCTYPE" in stream.peek(4096):  # type: ignore[attr-defined]
                raise InputError(self._name, None, "This workbook declares XML entities")
            for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", resolve_entities=False):
                yield element
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def _attributes(self, part: str, tag: str) -> list[dict[str, str]]:
        found = self._elements(part, tag)
        return [{key.rpartition("}")[2]: value for key, value in e.items()} for e in found]

    def _read_styles(self, part: str) -> None:
        custom = {int(f["numFmtId"]): f["formatCode"] for f in self._attributes(part, "numFmt")}
        for styles in self._elements(part, "cellXfs"):
            for number, style in enumerate(styles):
                key = int(style.get("numFmtId", 0))
                code = custom.get(key) or BUILTIN_FORMATS.get(key, "")
                if is_date_format(code):
                    self._dated.add(str(number))
                elif re.fullmatch("00+", code):  # An id that shows as 00123 is stored as 123.
                    self._padded[str(number)] = len(code)

    def rows(self, part: str) -> Iterator[Row]:
        line = 0
        with _refusing(self._name):
            for row in self._elements(part, "row"):
                line = int(row.get("r") or line + 1)
                cells: list[str] = []
                for cell in row:
                    if len(cell) and (address := cell.get("r")):
                        if gap := _place(address.rstrip("0123456789")) - len(cells):
                            cells += [""] * gap
                        cells.append(self._text(cell))
                    elif not cell.get("r"):
                        cells.append(self._text(cell) if len(cell) else "")
                if any(map(str.strip, cells)):
                    yield Row(line, cells)

    def _text(self, cell: Any) -> str:
        kind, last = cell.get("t"), cell[-1]
        if kind == "inlineStr":
            return _string(last)
        value = last.text
        if kind == "s" and value:
            start, end = self._ends[int(value)], self._ends[int(value) + 1]
            self._strings.seek(start)
            return self._strings.read(end - start).decode()
        if (
            cell[0].tag.endswith("}f")
            and kind != "str"
            and (not value or kind == "e" or len(cell) == 1)
        ):
            return f"={cell[0].text or ''}"  # Text that was mistaken for a formula.
        if not value or kind not in (None, "n"):
            return cell_text(value == "1") if kind == "b" else unescaped(value or "")
        return self._number(value, cell.get("s"))

    def _number(self, value: str, style: str) -> str:
        if style in self._dated and 0 <= (days := float(value)) < 2_900_000:
            moment = str(self._epoch + timedelta(seconds=round(days * 86_400)))
            return moment[11:] if days < 1 else moment.removesuffix(" 00:00:00")
        text = value if value.isdigit() else cell_text(float(value))
        return text.zfill(self._padded.get(style, 0))
