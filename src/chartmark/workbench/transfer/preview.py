"""A first look at a table of notes, for choosing its columns."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Final

from chartmark.core import InvalidValueError, LossReport
from chartmark.formats.common.json_stream import readable_lines
from chartmark.formats.common.note_tables.columns import LINE, OWN_COLUMNS, find_roles
from chartmark.formats.common.note_tables.records import as_table
from chartmark.formats.common.note_tables.table_format import TableFormat
from chartmark.formats.common.options import ReadOptions
from chartmark.formats.common.reading import recognised_files
from chartmark.formats.common.registry import FORMATS
from chartmark.formats.common.source import Source, SourceFile, open_source
from chartmark.formats.jsonl import Jsonl
from chartmark.tabular import Table, plain_name
from chartmark.tabular.dates import read_date, settled_order

_SHOWN_ROWS: Final = 5
_SHOWN_CHARACTERS: Final = 200
_SAMPLE: Final = 2000
"""Rows from which dates and repeated ids are judged."""


@dataclass(frozen=True, slots=True)
class Preview:
    file: str
    columns: list[str]
    rows: list[list[str]]
    """The first few, with long cells shortened."""
    roles: dict[str, str]
    """The column recognised for each of text, id, patient, date and split that has one."""
    doubts: list[str]
    """The roles that the user must choose."""
    line_column: str | None
    """The column that seems to number the rows of notes whose ids repeat."""
    unsettled_dates: bool
    """Whether the first rows leave the order of day and month open."""


def preview(source: Path, options: ReadOptions) -> Preview | None:
    """The first table of notes in a file, a folder or a zip, if it has one."""
    with open_source(source, options, LossReport()) as opened:
        notes = False
        for file, chosen in recognised_files(opened):
            notes = notes or chosen is not None
            if isinstance(chosen, TableFormat):
                return _of_file(file, chosen)
            if isinstance(chosen, Jsonl):
                table = as_table(file.path, list(islice(readable_lines(file), _SAMPLE)))
                if not set(table.columns) <= set(OWN_COLUMNS):
                    return _of_table(file, table)
        return None if notes else _of_any_table(opened)


def _of_any_table(source: Source) -> Preview | None:
    """Where no text column is obvious, choosing one is what makes the tables readable."""
    kinds = [kind for name in FORMATS if isinstance(kind := FORMATS[name], TableFormat)]
    files = map(source.file, source.paths())
    return next((_of_file(f, kind) for f in files for kind in kinds if kind.looks_like(f)), None)


def _of_file(file: SourceFile, kind: TableFormat) -> Preview:
    with kind.tables(file, lambda _: None) as (tables, _):
        return _of_table(file, tables[0])


def _of_table(file: SourceFile, table: Table) -> Preview:
    roles = find_roles(table, file.source.options)
    rows = [[_short(cell) for cell in row.cells] for row in islice(table.rows, _SAMPLE)]
    cells = {
        role: [row[table.columns.index(column)] for row in rows]
        for role, column in roles.columns.items()
    }
    ids, dates = cells.get("id", []), cells.get("date", [])
    numbering = next((name for name in table.columns if plain_name(name) in LINE), None)
    return Preview(
        file.path,
        list(table.columns),
        rows[:_SHOWN_ROWS],
        roles.columns,
        list(roles.doubts),
        numbering if len(set(ids)) < len(ids) else None,
        any(map(_ambiguous, dates)) and settled_order(dates) is None,
    )


def _short(cell: str) -> str:
    return cell if len(cell) <= _SHOWN_CHARACTERS else cell[:_SHOWN_CHARACTERS] + "…"


def _ambiguous(cell: str) -> bool:
    with suppress(InvalidValueError):
        return len(set(read_date(cell)[0].values())) > 1
    return False
