"""Changing a project's labels without losing work."""

from dataclasses import replace

from chartmark.core import ChartmarkError, Schema
from chartmark.core.renaming import Renames, rename
from chartmark.core.schema_file import schema_to_record
from chartmark.store import (
    Connection,
    annotations,
    doubles,
    findings,
    history,
    items,
    models,
    notes,
    settings,
    tasks,
    terms,
)
from chartmark.store.settings import LAYERS, Settings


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
    renames = Renames(*({a: b for a, b in renames.of(x).items() if a != b} for x in LAYERS))
    if revision != config.schema_revision:
        raise StaleSchemaError
    for layer in LAYERS:
        old, new = _names(config.known, layer), _names(schema, layer)
        for source, target in renames.of(layer).items():
            if source not in old or target not in new:
                raise ChartmarkError(f"Cannot rename {source!r} to {target!r}: no such label.")
    _refuse_new_direction(db, config.known, schema, renames)
    keyless = tuple(replace(entity, key=None) for entity in config.known.entities)
    before = renames.schema(replace(config.known, entities=keyless))
    known = _with_retired(schema, before)
    retired = {layer: sorted(_names(known, layer) - _names(schema, layer)) for layer in LAYERS}
    priorities = {renames.entities.get(p, renames.relations.get(p, p)) for p in config.priorities}
    settings.change(db, priorities=sorted(priorities))
    _adopt(db, replace(config, known=known, retired=retired), config, renames, author)


def _refuse_new_direction(db: Connection, old: Schema, new: Schema, renames: Renames) -> None:
    used = annotations.confirmed_counts(db, "relation")
    one_way = {relation.name for relation in new.relations if not relation.symmetric}
    for name in (relation.name for relation in old.relations if relation.symmetric):
        if used.get(name) and renames.relations.get(name, name) in one_way:
            raise ChartmarkError(
                f"{name!r} was annotated without a direction, so it cannot become one-way. "
                "Retire it, and add a new relation."
            )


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
            sure = rename(note.confirmed, renames, old) if note.drafts else renamed
            drafts = set(items.keys(renamed)) - set(items.keys(sure))
            note = annotations.save(db, note, renamed, schema, author, "rename", drafts)
        annotations.mark_complete(db, note, schema)
    if renames:
        _rename_suggestions(db, renames, old)
        terms.rename(db, renames.entities)
        settings.change(db, terms_revision=config.terms_revision + 1)
    if any(_names(schema, x).intersection(renames.of(x)) for x in LAYERS):
        # A name now means something else, so the models in hand would suggest it wrongly.
        models.forget(db, "trained")
        settings.change(db, use_given_model=False)
    detail = {"schema": schema_to_record(known), **{x: dict(renames.of(x)) for x in LAYERS}}
    event = history.record(db, author, "change labels", detail, teaches=True)
    if any(_unchecked(schema, before, old, renames, layer) for layer in LAYERS):
        settings.change(db, labels_event=event)


def _unchecked(new: Schema, used: Schema, known: Schema, renames: Renames, layer: str) -> bool:
    """Whether a label is new, restored or merged, so that confirmed text may be unknown for it."""
    carried = {renames.of(layer).get(name, name) for name in _names(used, layer)}
    merged = len(_names(renames.schema(known), layer)) < len(_names(known, layer))
    return merged or not _names(new, layer) <= carried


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
    for task in doubles.every_task(db):
        own = items.unpack(notes.load(db, task.question.note).document, task.version)
        tasks.update(db, task.number, version=items.pack(rename(own, renames, old)))
    labels = {**renames.relations, **renames.entities}
    tasks.rename_asked_labels(db, labels)
    sampled = {labels.get(name, name) for name in settings.load(db).sample_labels}
    settings.change(db, sample_labels=sorted(sampled))
    findings.forget(db)


def _names(schema: Schema, layer: str) -> set[str]:
    return {item.name for item in getattr(schema, layer)}


def _with_retired(schema: Schema, before: Schema) -> Schema:
    """The schema, plus the names that it leaves out and the places where those were allowed."""
    gone = {layer: _names(before, layer) - _names(schema, layer) for layer in LAYERS}
    labels = gone["entities"]
    pairs = {r.name: [p for p in r.arguments if labels.intersection(p)] for r in before.relations}
    owners = {a.name: [x for x in a.labels if x in labels] for a in before.attributes}
    relations = [
        replace(r, arguments=(*r.arguments, *pairs.get(r.name, ()))) for r in schema.relations
    ]
    attributes = [
        replace(a, labels=a.labels and (*a.labels, *owners.get(a.name, ())))
        for a in schema.attributes
    ]
    return Schema(
        (*schema.entities, *(e for e in before.entities if e.name in labels)),
        (*relations, *(r for r in before.relations if r.name in gone["relations"])),
        (*attributes, *(a for a in before.attributes if a.name in gone["attributes"])),
    )
