"""Parquet: one note a row."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from chartmark.formats.common.base import Export, Format
from chartmark.formats.common.note_tables.table_format import OnBadRow, Rows, TableFormat
from chartmark.formats.common.source import SourceFile
from chartmark.tabular import Table
from chartmark.tabular.sinks import Column, parquet_sink


class Parquet(TableFormat):
    suffixes = (".parquet", ".parq", ".pq")

    def looks_like(self, file: SourceFile) -> bool:
        return file.suffix in self.suffixes or file.starts_with(b"PAR1\x15")

    @contextmanager
    def open(self, file: SourceFile, on_bad_row: OnBadRow) -> Iterator[list[Table]]:
        from chartmark.tabular.parquet import read_parquet

        with file.seekable() as stream:
            yield [read_parquet(stream, str(file.location))]

    def save(self, columns: list[str], rows: Rows, export: Export) -> None:
        typed = [Column(name, "date" if name == "date" else "text") for name in columns]
        with parquet_sink(export.path, typed) as add:
            for id_, patient, day, split, text, *others in rows():
                details = patient or None, date.fromisoformat(day) if day else None, split or None
                add([id_, *details, text, *(cell or None for cell in others)])


FORMAT: Format = Parquet()
