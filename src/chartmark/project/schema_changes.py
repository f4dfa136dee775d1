"""Changing a project's labels without losing work."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from chartmark.core import AttributeType, ChartmarkError, EntityType, RelationType, Schema
from chartmark.core.renaming import Renames, rename
from chartmark.core.schema_file import schema_to_record
from chartmark.store import Connection, annotations, history, items, notes, settings, tasks, terms
from chartmark.store.settings import LAYERS, Settings

T = TypeVar("T", EntityType, RelationType, AttributeType)


class StaleSchemaError(ChartmarkError):
    def __init__(self) -> None:
        super().__init__("The labels were changed elsewhere. Reload the page to see them.")


def change_schema(
    db: Connection, schema: Schema, renames: Renames, revision: int, author: str
) -> None:
    """Make `schema` the labels in use.

    `renames` maps old names to new ones, by layer; two names that end as one are merged. Any
    other name left out is retired: its annotations are kept, and come back with it.
    """
    config = settings.load(db)
    if revision != config.schema_revision:
        raise StaleSchemaError
    for layer in LAYERS:
        old, new = _names(config.known, layer), _names(schema, layer)
        for source, target in renames.of(layer).items():
            if source not in old or target not in new:
                raise ChartmarkError(f"Cannot rename {source!r} to {target!r}: no such label.")
    keyless = tuple(replace(entity, key=None) for entity in config.known.entities)
    before = renames.schema(replace(config.known, entities=keyless))
    known = Schema(
        *(_with_others(getattr(schema, layer), getattr(before, layer)) for layer in LAYERS)
    )
    retired = {layer: sorted(_names(known, layer) - _names(schema, layer)) for layer in LAYERS}
    priorities = {renames.entities.get(p, renames.relations.get(p, p)) for p in config.priorities}
    settings.change(db, priorities=sorted(priorities))
    _adopt(db, replace(config, known=known, retired=retired), config, renames, author)


def extend_schema(db: Connection, found: Schema, author: str) -> list[str]:
    """Widen the project's schema to allow what an import holds. Returns the new names."""
    config = settings.load(db)
    known, wider = config.known, config.known.union(found)
    if wider != known:
        _adopt(db, replace(config, known=wider), config, Renames(), author)
    return [
        name for layer in LAYERS for name in sorted(_names(wider, layer) - _names(known, layer))
    ]


def _adopt(db: Connection, new: Settings, config: Settings, renames: Renames, author: str) -> None:
    known, schema, old, before = new.known, new.schema, config.known, config.schema
    settings.change(
        db, known=known, retired=new.retired, schema_revision=config.schema_revision + 1
    )
    for number in notes.worked_on(db):
        note = notes.load(db, number)
        if renames:
            renamed = rename(note.document, renames, old)
            note = annotations.save(db, note, renamed, schema, author, "rename")
        annotations.mark_complete(db, note, schema)
    if renames:
        _rename_suggestions(db, renames, old)
        terms.rename(db, renames.entities)
        settings.change(db, terms_revision=config.terms_revision + 1)
    detail = {"schema": schema_to_record(known), **{x: dict(renames.of(x)) for x in LAYERS}}
    event = history.record(db, author, "change labels", detail, teaches=True)
    if renames or any(_names(schema, layer) - _names(before, layer) for layer in LAYERS):
        settings.change(db, labels_event=event)


def _rename_suggestions(db: Connection, renames: Renames, old: Schema) -> None:
    for number in notes.with_suggestions(db, None):
        if found := notes.suggestions(db, notes.load(db, number)):
            notes.suggest(db, number, rename(found, renames, old))
    tasks.replace_waiting(db, "pair", [])
    for task in tasks.with_suggestions(db):
        note = notes.load(db, task.question.note).document
        offered, pending = (
            items.pack(rename(items.unpack(note, packed), renames, old))
            for packed in (task.offered, task.pending)
        )
        tasks.update(db, task.number, offered=offered, pending=pending)
    tasks.rename_pairs(db, renames.entities)


def _names(schema: Schema, layer: str) -> set[str]:
    return {item.name for item in getattr(schema, layer)}


def _with_others(current: tuple[T, ...], earlier: Iterable[T]) -> tuple[T, ...]:
    """The current items, then the retired ones."""
    names = {item.name for item in current}
    return (*current, *[item for item in earlier if item.name not in names])
