"""CSV and TSV: one note a row."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from chartmark.formats.common.base import Export, Format
from chartmark.formats.common.note_tables.columns import CLEAR_TEXT, KNOWN, expected_names, is_own
from chartmark.formats.common.note_tables.table_format import OnBadRow, Rows, TableFormat
from chartmark.formats.common.source import SourceFile
from chartmark.tabular import Row, Table, plain_name, read_delimited
from chartmark.tabular.cells import guarded, unguarded
from chartmark.tabular.sinks import Column, csv_sink


def _is_header(line: str, file: SourceFile) -> bool:
    """Databases export tables as .txt too, but no line of a note may pass for a header."""
    cells = re.split(r"[\t;,|]", line)
    if len(cells) < 2 or max(map(len, cells)) > 60:
        return False
    names, wanted = set(map(plain_name, cells)), file.source.options.text_column
    if wanted is not None:
        return plain_name(wanted) in names
    return bool(names & CLEAR_TEXT) and len(names & KNOWN) > 1


class Delimited(TableFormat):
    suffixes = (".csv", ".tsv", ".tab", ".psv", ".txt")

    def looks_like(self, file: SourceFile) -> bool:
        if file.suffix in self.suffixes and file.suffix != ".txt":
            return bool(file.source.named or file.head.strip())
        return any(_is_header(line, file) for line in file.head[:2000].splitlines()[:4])

    @contextmanager
    def open(self, file: SourceFile, on_bad_row: OnBadRow) -> Iterator[list[Table]]:
        options, name = file.source.options, str(file.location)
        with file.open() as stream:
            names = expected_names(options)
            table = read_delimited(stream, name, options.encoding, names, on_bad_row, ragged=False)
            if is_own(table.columns):  # In anyone else's table, an apostrophe is text.
                rows = (Row(line, list(map(unguarded, cells))) for line, cells in table.rows)
                table = replace(table, columns=tuple(map(unguarded, table.columns)), rows=rows)
            yield [table]

    def save(self, columns: list[str], rows: Rows, export: Export) -> None:
        with csv_sink(export.path, [Column(guarded(name)) for name in columns]) as add:
            for cells in rows():
                add(map(guarded, cells))


FORMAT: Format = Delimited()
