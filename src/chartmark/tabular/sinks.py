"""Writing rows one at a time as CSV, Parquet or a workbook. No cell runs as a formula."""

import csv
import datetime
import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from chartmark.core import LossReport
from chartmark.runtime.temporary import private_folder

Cell = str | int | float | datetime.date | None
Sink = Callable[[Iterable[Cell]], object]
"""Adds one row, with a cell for each column."""

SHEET_ROWS: Final = 1_048_576
LONGEST_CELL: Final = 32_767
"""What a worksheet's cell holds, in UTF-16 units."""

_BATCH_ROWS, _BATCH_CHARACTERS = 8192, 8_000_000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")
# A workbook spells these as _x000D_. XML cannot hold them, or would turn "\r" into "\n".
_UNSPELLABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class Column(NamedTuple):
    name: str
    kind: Literal["text", "integer", "number", "date", "time"] = "text"


def defused(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


@contextmanager
def csv_sink(
    path: Path, columns: Sequence[Column], *, delimiter: str = ",", for_database: bool = False
) -> Iterator[Sink]:
    """Excel needs a byte-order mark and apostrophes, which a database would load as data."""
    with path.open("w", encoding="utf-8" if for_database else "utf-8-sig", newline="") as file:
        write, risky = csv.writer(file, delimiter=delimiter).writerow, _FORMULA.match

        def add(cells: Iterable[Cell]) -> None:
            write([defused(c) if type(c) is str and risky(c) else c for c in cells])

        add(column.name for column in columns)
        yield write if for_database else add


@contextmanager
def parquet_sink(path: Path, columns: Sequence[Column]) -> Iterator[Sink]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[str, Any] = {
        "text": pa.string(),
        "integer": pa.int64(),
        "number": pa.float64(),
        "date": pa.date32(),
        "time": pa.timestamp("s"),
    }
    schema = pa.schema([(name, types[kind]) for name, kind in columns])
    rows: list[tuple[Cell, ...]] = []
    characters = 0

    def flush() -> None:
        nonlocal characters
        cells = zip(zip(*rows, strict=True), schema.types, strict=True)
        writer.write_batch(pa.record_batch([pa.array(c, t) for c, t in cells], schema=schema))
        rows.clear()
        characters = 0

    def add(cells: Iterable[Cell]) -> None:
        nonlocal characters
        rows.append(tuple(cells))
        characters += sum([len(cell) for cell in rows[-1] if type(cell) is str])
        if len(rows) >= _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            flush()

    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        yield add
        if rows:
            flush()


@contextmanager
def workbook_sinks(
    path: Path, loss: LossReport
) -> Iterator[Callable[[str, Sequence[Column]], Sink]]:
    """Gives a function that starts a named table. Several may be filled at once."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    with private_folder(path) as folder:
        try:
            yield lambda name, columns: _Sheets(book, folder, name, columns, loss).add
            with ZipFile(path, "w", ZIP_DEFLATED) as archive:
                ExcelWriter(book, archive).save()
        except SerialisationError as error:  # It names the system's error, as IO_ENOSPC.
            code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
            raise OSError(code, os.strerror(code)) from None
        finally:
            for sheet in book.worksheets:
                _abandon(sheet)


def _abandon(sheet: Any) -> None:
    """Close what a failure left open, which would otherwise print a traceback at exit."""
    for stream in filter(None, (sheet._rows, sheet._writer)):
        with suppress(Exception):
            stream.close()


def _keep_rows_in(sheet: Any, path: Path) -> None:
    """The library would keep them, under a name of its own, in the system's temporary folder."""
    from openpyxl.worksheet._writer import WorksheetWriter

    sheet._writer = WorksheetWriter(sheet, str(path))
    sheet._writer.cleanup = path.unlink
    sheet._writer.write_top()


class _Sheets:
    """One table of a workbook, continued on further sheets when one is full."""

    def __init__(
        self, book: Any, folder: Path, name: str, columns: Sequence[Column], loss: LossReport
    ) -> None:
        from openpyxl.cell import WriteOnlyCell

        self._book, self._name, self._columns, self._loss = book, name, columns, loss
        self._folder, self._new_cell, self._count = folder, WriteOnlyCell, 0
        self._start(len(book.worksheets))

    def add(self, cells: Iterable[Cell]) -> None:
        if self._rows >= SHEET_ROWS:
            self._start(self._book.worksheets.index(self._sheet) + 1)
        self._sheet.append([self._cell(cell) for cell in cells])
        self._rows += 1

    def _start(self, place: int) -> None:
        from openpyxl.styles import Font
        from openpyxl.utils import get_column_letter

        self._count += 1
        title = self._name if self._count == 1 else f"{self._name} {self._count}"
        self._sheet: Any = self._book.create_sheet(title, place)
        self._sheet.freeze_panes = "A2"
        header = [self._text(column.name) for column in self._columns]
        for number, (cell, (name, kind)) in enumerate(zip(header, self._columns, strict=True), 1):
            cell.font = Font(bold=True)
            width = max(len(name) + 2, 20 if kind == "text" else 11)
            self._sheet.column_dimensions[get_column_letter(number)].width = width
        _keep_rows_in(self._sheet, self._folder / str(len(self._book.worksheets)))
        self._sheet.append(header)
        self._rows: int = 1

    def _cell(self, cell: Cell) -> Any:
        # A worksheet's numbers have 15 digits, so a longer one would lose its end.
        if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
            return self._text(str(cell))
        return cell

    def _text(self, text: str) -> Any:
        if len(text) > LONGEST_CELL // 2:
            units = text.encode("utf-16-le")
            if len(units) > 2 * LONGEST_CELL:
                self._loss.add(f"cell cut to the {LONGEST_CELL:,} characters that a sheet allows")
                text = units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")
        cell: Any = self._new_cell(self._sheet)
        # The public setter would make "=1" a formula and "#N/A" an error, and cut the escapes.
        cell._value = _UNSPELLABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        cell.data_type = "s"
        return cell
