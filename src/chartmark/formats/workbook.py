"""Excel workbooks: one note a row, on any number of sheets."""

from collections.abc import Iterator
from contextlib import contextmanager

from chartmark.formats.common.base import Export, Format
from chartmark.formats.common.note_tables.columns import expected_names
from chartmark.formats.common.note_tables.table_format import OnBadRow, Rows, TableFormat
from chartmark.formats.common.source import SourceFile
from chartmark.tabular import Table
from chartmark.tabular.cells import pieces
from chartmark.tabular.sinks import LONGEST_CELL, Column, workbook_sinks


class Workbook(TableFormat):
    suffixes = (".xlsx", ".xlsm", ".xls")

    def looks_like(self, file: SourceFile) -> bool:
        if file.suffix in self.suffixes:
            return True
        return file.starts_with(b"PK") and ("xl/" in file.head or "docProps/app" in file.head[:60])

    @contextmanager
    def open(self, file: SourceFile, on_bad_row: OnBadRow) -> Iterator[list[Table]]:
        from chartmark.tabular.workbook import open_workbook

        names = expected_names(file.source.options)
        with file.seekable() as stream, open_workbook(stream, str(file.location), names) as tables:
            yield tables

    def save(self, columns: list[str], rows: Rows, export: Export) -> None:
        widths = [1] * len(columns)
        for cells in rows():
            for place, cell in enumerate(cells):
                if len(cell) > LONGEST_CELL // 2:
                    widths[place] = max(widths[place], len(pieces(cell)))
        header = [
            Column(f"{column} (continued {part})" if part else column)
            for column, width in zip(columns, widths, strict=True)
            for part in range(width)
        ]
        with workbook_sinks(export.path, export.loss) as table:
            add = table("Notes", header)
            for cells in rows():
                add(_spread(cells, widths))


def _spread(cells: list[str], widths: list[int]) -> Iterator[str | None]:
    for cell, width in zip(cells, widths, strict=True):
        parts = pieces(cell)
        yield from [*parts, *[None] * (width - len(parts))]


FORMAT: Format = Workbook()
