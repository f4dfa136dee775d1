"""What a project can truthfully write in a format that takes every annotated note as complete."""

from dataclasses import replace
from pathlib import Path

from chartmark.core import LAYERS, Document, LossReport, Schema, includes
from chartmark.formats import Capabilities
from chartmark.store import Store, notes

Name = tuple[str, str]
"""A layer, and a name in it."""


def exportable_schema(project: Path, schema: Schema, loss: LossReport) -> Schema:
    """The schema less the names that no whole note was reviewed for.

    Otherwise a label added yesterday, or a layer that an imported corpus lacks, would make every
    note incomplete, and none would keep its annotations.
    """
    missing, any_whole = _names(schema), False
    with Store(project) as store, store.reading() as db:
        for number in notes.worked_on(db):
            note = notes.load(db, number).document
            if Schema().fully_reviewed(note):
                any_whole, missing = True, _unreviewed(note, missing)
            if not missing:
                return schema
    narrower = schema.without(*([n for x, n in missing if x == layer] for layer in LAYERS))
    if not (any_whole and narrower.entities):
        return schema
    listed = ", ".join(name for _, name in missing)
    loss.add(f"label left out, as no whole note was reviewed for it ({listed})", len(missing))
    return narrower


def cut_down(note: Document, schema: Schema, holds: Capabilities, loss: LossReport) -> Document:
    """The note with this schema's names alone. Says what it lacks, if it was read to the end."""

    def size(document: Document) -> int:
        own = (e for e in document.entities if e.label in schema.entity_labels)
        return (
            len(document.entities) + len(document.relations) + sum(len(e.attributes) for e in own)
        )

    kept = schema.trim(note)
    loss.add("annotation dropped: its label is retired or left out", size(note) - size(kept))
    if not schema.fully_reviewed(note) and Schema().fully_reviewed(note):
        held = [name for name in _names(schema) if getattr(holds, name[0])]
        if lacking := ", ".join(name for _, name in _unreviewed(note, held)):
            loss.add(f"note not yet reviewed for {lacking}; only --to jsonl keeps its annotations")
    return kept


def _names(schema: Schema) -> list[Name]:
    return [(layer, item.name) for layer in LAYERS for item in getattr(schema, layer)]


def _unreviewed(note: Document, names: list[Name]) -> list[Name]:
    """Those of the names for which some of the note's text is unknown."""

    def reviewed(layer: str, name: str) -> bool:
        reviews = tuple(r for r in note.reviewed if includes(getattr(r, layer), name))
        return Schema().fully_reviewed(replace(text, reviewed=reviews))

    text = note.bare()
    return [name for name in names if not reviewed(*name)]
