"""Making the tables: as files, in one pass over the notes by patient and date, or in memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Final, NamedTuple

from chartmark.analysis import mention_tables, summary_tables
from chartmark.analysis.findings import NoteFindings
from chartmark.analysis.layout import (
    Columns,
    Row,
    Survey,
    TableLayout,
    TableOptions,
    distinct,
    fixed,
)
from chartmark.analysis.mentions import Piece, merge, prediction_in
from chartmark.analysis.scratch import Spill, spill
from chartmark.core import Document, LossReport, Schema, unknown_name
from chartmark.distant.concepts import folded
from chartmark.tabular import plain_name
from chartmark.tabular.sinks import Cell, Column, csv_sink, parquet_sink, workbook_sinks

Writers = dict[str, Callable[[Iterable[Row]], None]]
_WORKBOOK = "tables.xlsx"
_TABLES: dict[str, Callable[[TableLayout], Columns]] = {
    "patients": summary_tables.patient_columns,
    "patient_concepts": summary_tables.patient_concept_columns,
    "notes": summary_tables.note_columns,
    "heads": mention_tables.head_columns,
    "mentions": mention_tables.mention_columns,
    "relations": mention_tables.relation_columns,
    "unmatched": lambda _: distinct(fixed("term label mentions:i")),
    "about": lambda _: distinct(fixed("item meaning")),
}
_BUILDERS: Final = {
    "mentions": (mention_tables.mention_columns, mention_tables.mentions),
    "relations": (mention_tables.relation_columns, mention_tables.relations),
    "heads": (mention_tables.head_columns, mention_tables.heads),
    "notes": (
        summary_tables.note_columns,
        lambda note, layout: [summary_tables.note_row(note, layout)],
    ),
}
_ACROSS_NOTES = ("copied_from", "copied_mentions")
Record = dict[str, Cell]


def write_tables(
    pieces: Iterable[bytes],
    path: Path,
    schema: Schema | None,
    options: TableOptions,
    loss: LossReport,
) -> None:
    path.mkdir(exist_ok=True)
    with spill(path) as kept, ExitStack() as stack:
        layout = TableLayout(schema, kept.keep(pieces), options)
        _report(layout, loss)
        write = _open(layout, path, options.table_kind, loss, stack)
        for patient, group in groupby(kept.by_patient(), attrgetter("patient")):
            summary = summary_tables.FindingSummary(layout, copies_count=False)
            for note in _notes(group, layout, kept):
                write["notes"]([summary_tables.note_row(note, layout)])
                write["heads"](mention_tables.heads(note, layout))
                write["mentions"](mention_tables.mentions(note, layout))
                write["relations"](mention_tables.relations(note, layout))
                if patient:
                    summary.add(note)
                else:
                    loss.add("note with no patient, so in every table but the patients'")
            if patient:
                write["patients"]([summary_tables.patient_row(patient, summary)])
                write["patient_concepts"](summary_tables.patient_concept_rows(patient, summary))
        write["unmatched"]({"term": t, "label": x, "mentions": n} for t, x, n in kept.unmatched())
        write["about"]({"item": item, "meaning": meaning} for item, meaning in _about(layout))


def _notes(pieces: Iterable[Piece], layout: TableLayout, kept: Spill) -> Iterator[NoteFindings]:
    """One patient's notes, with their copies marked and their unlisted terms counted."""
    kept.forget_origins()
    for piece in pieces:
        note = NoteFindings(piece, layout)
        for finding in note.findings:
            mention = finding.mention
            if piece.patient:
                origin = kept.origin(mention.fingerprint + finding.assertion, piece.id)
                finding.copied_from = None if origin == piece.id else origin
            if not finding.listed and mention.label in layout.findings:
                kept.count_unmatched(folded(finding.concept), mention.label, finding.concept)
        yield note


def table_files(folder: Path, kind: str) -> list[Path]:
    """The files of the tables in one format, if the folder has such tables."""
    if kind == "xlsx":
        return [folder / _WORKBOOK]
    # A file with a name such as notes.csv may be the user's own. This one is not.
    written = (folder / f"patient_concepts.{kind}").exists()
    return [folder / f"{name}.{kind}" for name in _TABLES] if written else []


def _open(
    layout: TableLayout, folder: Path, kind: str, loss: LossReport, stack: ExitStack
) -> Writers:
    if kind == "xlsx":
        sheet = stack.enter_context(workbook_sinks(folder / _WORKBOOK, loss))

    def writer(name: str, columns: Columns) -> Callable[[Iterable[Row]], None]:
        path, header = folder / f"{name}.{kind}", list(columns.values())
        if kind == "xlsx":
            add = sheet(name, header)
        else:
            add = stack.enter_context((csv_sink if kind == "csv" else parquet_sink)(path, header))

        def write(found: Iterable[Row]) -> None:
            for row in found:
                add(map(row.get, columns))

        return write

    return {name: writer(name, columns(layout)) for name, columns in _TABLES.items()}


def _report(layout: TableLayout, loss: LossReport) -> None:
    known = set(map(plain_name, layout.schema.entity_labels))
    for label in sorted(layout.concepts.labels):
        if plain_name(label) not in known:
            loss.add(f"label in the concept list that no mention can have ({label})")
    if len(layout.concepts.groups) > summary_tables.MOST_GROUPS:
        reason = (
            f"concept group with no column of its own: there are over {summary_tables.MOST_GROUPS}"
        )
        loss.add(reason, len(layout.concepts.groups))


def _about(layout: TableLayout) -> Iterator[tuple[str, str]]:
    denying = [f"{name}={value}" for name, values in layout.denials.items() for value in values]
    yield "patients", "One row for each patient, with or without findings."
    yield "patient_concepts", "One row for each patient and concept, with dates and evidence."
    yield "notes", "One row for each note, with or without findings."
    yield "heads", f"One row for each {' or '.join(sorted(layout.heads))}, with what is linked."
    yield "mentions", "One row for each mention."
    yield "relations", "One row for each link between two mentions."
    yield "unmatched", "The words that no concept list covers, commonest first."
    yield "affirmed", "Checked for negation, and denied by nothing."
    yield "not affirmed", f"Denied by one of: {'; '.join(denying) or 'nothing was assessed'}."
    yield "mentioned", "Named in a note, but it may be negated or the like: nothing checked."
    yield "no finding", "All of the text was read, and nothing in it is affirmed."
    yield "partly assessed", "Nothing was found, but some of the text was not read."
    yield "not assessed", "Neither a person nor a model looked. It does not mean absent."
    yield "source", "Confirmed by a person, predicted by the model, or some of each."
    yield "copied_from", "The patient's earliest note with the same sentence. It counts once."
    yield "last_seen", "The last date, counting copies. last_date leaves them out."
    yield "start, end", "Characters from the start of the note, from 0. The end is excluded."


class Records(NamedTuple):
    columns: list[Column]
    rows: list[Record]


def records(
    table: str,
    documents: Iterable[Document],
    schema: Schema | None,
    options: TableOptions,
) -> Records:
    """A table in memory, in the documents' order. Each note stands alone, so no copy is marked."""
    if table not in _BUILDERS:
        raise unknown_name("table", table, _BUILDERS)
    real = (note for note in documents if not note.synthetic)
    pieces, survey = [merge(note, prediction_in(note), schema) for note in real], Survey()
    for piece in pieces:
        survey.add(piece)
    layout, (header, build) = TableLayout(schema, survey, options), _BUILDERS[table]
    columns = {key: column for key, column in header(layout).items() if key not in _ACROSS_NOTES}
    found = (row for piece in pieces for row in build(NoteFindings(piece, layout), layout))
    named = [{column.name: row.get(key) for key, column in columns.items()} for row in found]
    return Records(list(columns.values()), named)
