"""What a project can truthfully write in a format that takes every annotated note as complete."""

from collections.abc import Iterable
from pathlib import Path

from chartmark.core import Document, LossReport, Schema
from chartmark.formats.whole_review import complete_for
from chartmark.store import Store, notes


def exportable_schema(project: Path, schema: Schema, loss: LossReport) -> Schema:
    """The schema less the entity labels that no whole note was reviewed for.

    Otherwise a label added yesterday would make every note incomplete, and none would keep its
    annotations.
    """
    missing, any_whole = list(schema.entity_labels), False
    with Store(project) as store, store.reading() as db:
        for number in notes.worked_on(db):
            note = notes.load(db, number).document
            if Schema().fully_reviewed(note):
                any_whole, missing = True, _unreviewed(note, missing)
            if not missing:
                return schema
    narrower = schema.without(missing, (), ())
    if not (any_whole and narrower.entities):
        return schema
    listed = ", ".join(missing)
    loss.add(f"label left out, as no whole note was reviewed for it ({listed})", len(missing))
    return narrower


def cut_down(note: Document, schema: Schema, loss: LossReport) -> Document:
    """The note with this schema's names alone. Says what it lacks, if it was read to the end."""

    def size(document: Document) -> int:
        own = (e for e in document.entities if e.label in schema.entity_labels)
        return (
            len(document.entities) + len(document.relations) + sum(len(e.attributes) for e in own)
        )

    kept = schema.trim(note)
    loss.add("annotation dropped: its label is retired or left out", size(note) - size(kept))
    read = not Schema(schema.entities).fully_reviewed(note) and Schema().fully_reviewed(note)
    if read and (lacking := ", ".join(_unreviewed(note, schema.entity_labels))):
        loss.add(f"note not yet reviewed for {lacking}; only --to jsonl keeps its annotations")
    return kept


def _unreviewed(note: Document, labels: Iterable[str]) -> list[str]:
    return [label for label in labels if not complete_for(note, "entities", label)]
