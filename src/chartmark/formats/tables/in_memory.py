"""The rows of annotations as plain dicts, for a data frame or a page."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from chartmark.core import Document, Schema, unknown_name
from chartmark.formats.tables import rows, summaries
from chartmark.formats.tables.findings import Note
from chartmark.formats.tables.layout import Layout, Survey
from chartmark.formats.tables.merging import merge, prediction_in
from chartmark.formats.write_options import WriteOptions
from chartmark.tabular.sinks import Cell, Column

_BUILDERS: Final = {
    "mentions": (rows.mention_columns, rows.mentions),
    "relations": (rows.relation_columns, rows.relations),
    "heads": (rows.head_columns, rows.heads),
    "notes": (summaries.note_columns, lambda note, layout: [summaries.note_row(note, layout)]),
}
_ACROSS_NOTES = ("copied_from", "copied_mentions")

Record = dict[str, Cell]


class Records(NamedTuple):
    columns: list[Column]
    rows: list[Record]


def records(
    table: str,
    documents: Iterable[Document],
    schema: Schema | None = None,
    options: WriteOptions | None = None,
) -> Records:
    """A table in memory, in the documents' order. Each note stands alone, so no copy is marked."""
    if table not in _BUILDERS:
        raise unknown_name("table", table, _BUILDERS)
    real = (note for note in documents if not note.synthetic)
    pieces, survey = [merge(note, prediction_in(note), schema) for note in real], Survey()
    for piece in pieces:
        survey.add(piece)
    layout, (header, build) = Layout(schema, survey, options or WriteOptions()), _BUILDERS[table]
    columns = {key: column for key, column in header(layout).items() if key not in _ACROSS_NOTES}
    found = (row for piece in pieces for row in build(Note(piece, layout), layout))
    named = [{column.name: row.get(key) for key, column in columns.items()} for row in found]
    return Records(list(columns.values()), named)
