"""Writing every table in one pass over the notes, taken by patient and date."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from chartmark.core import LossReport
from chartmark.formats.base import Export
from chartmark.formats.tables import rows, summaries
from chartmark.formats.tables.columns import Columns, Row, distinct, fixed
from chartmark.formats.tables.concepts import folded
from chartmark.formats.tables.findings import Note
from chartmark.formats.tables.layout import Layout
from chartmark.formats.tables.pieces import Piece
from chartmark.formats.tables.spill import Spill, spill
from chartmark.tabular import plain_name
from chartmark.tabular.sinks import csv_sink, parquet_sink, workbook_sinks

Writers = dict[str, Callable[[Iterable[Row]], None]]

_WORKBOOK = "tables.xlsx"
_TABLES: dict[str, Callable[[Layout], Columns]] = {
    "patients": summaries.patient_columns,
    "patient_concepts": summaries.patient_concept_columns,
    "notes": summaries.note_columns,
    "heads": rows.head_columns,
    "mentions": rows.mention_columns,
    "relations": rows.relation_columns,
    "unmatched": lambda _: distinct(fixed("term label mentions:i")),
    "about": lambda _: distinct(fixed("item meaning")),
}


def assemble(pieces: Iterable[bytes], export: Export) -> None:
    export.path.mkdir(exist_ok=True)
    with spill(export.path) as kept, ExitStack() as stack:
        layout = Layout(export.schema, kept.keep(pieces), export.options)
        _report(layout, export.loss)
        write = _open(layout, export, stack)
        for patient, group in groupby(kept.by_patient(), attrgetter("patient")):
            summary = summaries.Summary(layout, copies_count=False)
            for note in _notes(group, layout, kept):
                write["notes"]([summaries.note_row(note, layout)])
                write["heads"](rows.heads(note, layout))
                write["mentions"](rows.mentions(note, layout))
                write["relations"](rows.relations(note, layout))
                if patient:
                    summary.add(note)
                else:
                    export.loss.add("note with no patient, so in every table but the patients'")
            if patient:
                write["patients"]([summaries.patient_row(patient, summary)])
                write["patient_concepts"](summaries.patient_concept_rows(patient, summary))
        write["unmatched"]({"term": t, "label": x, "mentions": n} for t, x, n in kept.unmatched())
        write["about"]({"item": item, "meaning": meaning} for item, meaning in _about(layout))


def _notes(pieces: Iterable[Piece], layout: Layout, kept: Spill) -> Iterator[Note]:
    """One patient's notes, with their copies marked and their unlisted terms counted."""
    kept.forget_origins()
    for piece in pieces:
        note = Note(piece, layout)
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


def _open(layout: Layout, export: Export, stack: ExitStack) -> Writers:
    kind = export.options.table_kind
    if kind == "xlsx":
        sheet = stack.enter_context(workbook_sinks(export.path / _WORKBOOK, export.loss))

    def writer(name: str, columns: Columns) -> Callable[[Iterable[Row]], None]:
        path, header = export.path / f"{name}.{kind}", list(columns.values())
        if kind == "xlsx":
            add = sheet(name, header)
        else:
            add = stack.enter_context((csv_sink if kind == "csv" else parquet_sink)(path, header))

        def write(found: Iterable[Row]) -> None:
            for row in found:
                add(map(row.get, columns))

        return write

    return {name: writer(name, columns(layout)) for name, columns in _TABLES.items()}


def _report(layout: Layout, loss: LossReport) -> None:
    known = set(map(plain_name, layout.schema.entity_labels))
    for label in sorted(layout.concepts.labels):
        if plain_name(label) not in known:
            loss.add(f"label in the concept list that no mention can have ({label})")
    if len(layout.concepts.groups) > summaries.MOST_GROUPS:
        reason = f"concept group with no column of its own: there are over {summaries.MOST_GROUPS}"
        loss.add(reason, len(layout.concepts.groups))


def _about(layout: Layout) -> Iterator[tuple[str, str]]:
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
