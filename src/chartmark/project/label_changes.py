"""Changing a project's labels without losing work."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from chartmark.core import LAYERS, ChartmarkError, Document, Schema
from chartmark.core.renaming import Renames, rename
from chartmark.core.schema_file import schema_to_record
from chartmark.project.relabelling import LabelChange, names_in
from chartmark.store import (
    Connection,
    annotations,
    findings,
    history,
    items,
    notes,
    settings,
    tasks,
    terms,
)
from chartmark.store.notes import Note
from chartmark.store.settings import Settings


class StaleSchemaError(ChartmarkError):
    def __init__(self) -> None:
        super().__init__("The labels were changed elsewhere. Reload the page to see them.")


def change_schema(
    db: Connection,
    schema: Schema,
    renames: Renames,
    revision: int,
    author: str,
    *,
    recheck: bool = False,
) -> None:
    """Make `schema` the labels in use.

    `renames` maps old names to new ones, by layer; two names that end as one are merged. Any
    other name left out is retired: its annotations are kept, and come back with it. With
    `recheck`, text that was not checked for each marked part of a merged label is asked again.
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
    settings.change(db, priorities=sorted(priorities), labels_inferred=False)
    changed = replace(config, known=known, retired=retired)
    hidden = set(config.known.entity_labels).difference(config.schema.entity_labels)
    restored = {x for x in hidden if renames.entities.get(x, x) in schema.entity_labels}
    change = LabelChange(config.known, known, renames, restored, recheck=recheck)
    if change.merged:
        worked = (notes.load(db, number).document for number in notes.worked_on(db))
        change = replace(change, marked={name for note in worked for name in names_in(note)})
    _adopt(db, changed, change, author, notes.worked_on(db))


def _refuse_new_direction(db: Connection, old: Schema, new: Schema, renames: Renames) -> None:
    used = annotations.confirmed_counts(db, "relation")
    one_way = {relation.name for relation in new.relations if not relation.symmetric}
    for name in old.symmetric_labels:
        if used.get(name) and renames.relations.get(name, name) in one_way:
            raise ChartmarkError(
                f"{name!r} was annotated without a direction, so it cannot become one-way. "
                "Retire it, and add a new relation."
            )


def extend_schema(db: Connection, found: Schema, author: str) -> None:
    """Widen the project's schema to allow what an import holds."""
    config = settings.load(db)
    if (wider := config.known.union(found)) != config.known:
        adopt_labels(db, wider, config.retired, author)
        settings.change(db, labels_inferred=config.labels_inferred or not config.known.entities)


def adopt_labels(
    db: Connection, known: Schema, retired: Mapping[str, list[str]], author: str
) -> None:
    """Take labels that came with an import or a model, and rename nothing.

    What an earlier import happened not to use was not forbidden to its annotators, so only work
    that was done here can become unchecked.
    """
    config = settings.load(db)
    settings.change(db, labels_inferred=False)
    new, change = (
        replace(config, known=known, retired=retired),
        LabelChange(config.known, known, Renames()),
    )
    _adopt(db, new, change, author, tasks.splits_of_notes_worked_on(db))


def _adopt(
    db: Connection, new: Settings, change: LabelChange, author: str, concerned: Collection[int]
) -> None:
    config, schema, renames = settings.load(db), new.schema, change.renames
    settings.change(
        db, known=new.known, retired=new.retired, schema_revision=config.schema_revision + 1
    )
    carried = {x: {renames.of(x).get(n, n) for n in _names(config.schema, x)} for x in LAYERS}
    again = any(_names(schema, layer) - carried[layer] for layer in LAYERS)
    for number in notes.worked_on(db):
        note = old = notes.load(db, number)
        if number in concerned:
            note = _save_changed(db, note, change, schema, author)
        again = again or _says_less(old.document, note.document, config.schema, schema)
        annotations.mark_complete(db, note, schema)
    _change_tasks(db, change)
    if renames:
        _rename_elsewhere(db, renames)
    detail = {"schema": schema_to_record(new.known), **{x: dict(renames.of(x)) for x in LAYERS}}
    event = history.record(db, author, "change labels", detail, teaches=True)
    if again:
        settings.change(db, labels_event=event)


def _save_changed(
    db: Connection, note: Note, change: LabelChange, schema: Schema, author: str
) -> Note:
    if (changed := change.applied(note.document)) == note.document:
        return note
    sure = rename(note.without_drafts, change.renames) if note.drafts else changed
    drafts = set(items.keys(changed)) - set(items.keys(sure))
    labels = change.renames.entities
    ids = {(at, labels.get(label, label)): id for (at, label), id in note.ids.items()}
    return annotations.save(db, note, changed, schema, author, annotations.RELABEL, drafts, ids)


def _says_less(old: Document, new: Document, before: Schema, after: Schema) -> bool:
    """Whether some text or pair that was answered is now worth asking about again."""
    lost = set(before.reviewed_spans(old)).difference(after.reviewed_spans(new))
    every = [sum(len(j.relations or ()) for j in note.judgements) for note in (old, new)]
    return bool(lost) or every[1] < every[0]


def _change_tasks(db: Connection, change: LabelChange) -> None:
    """An undo cannot go back past a change of labels, and two people's versions change alike."""
    tasks.forget_bases(db)
    for task in tasks.where(db, "version NOTNULL"):
        own = items.unpack(notes.load(db, task.question.note).document, task.version)
        tasks.update(db, task.number, version=items.pack(change.applied(own)))


def _rename_elsewhere(db: Connection, renames: Renames) -> None:
    for number in notes.with_suggestions(db, None):
        if found := notes.suggestions(db, notes.load(db, number)):
            notes.suggest(db, number, rename(found, renames))
    tasks.replace_waiting(db, "pair", [])
    for task in tasks.where(db, "offered NOTNULL OR pending NOTNULL"):
        note = notes.load(db, task.question.note).document
        renamed = {
            column: items.pack(rename(items.unpack(note, getattr(task, column)), renames))
            for column in ("offered", "prior", "pending")
        }
        tasks.update(db, task.number, add_seconds=0, **renamed)
    tasks.rename_pairs(db, renames.entities)
    labels, config = {**renames.relations, **renames.entities}, settings.load(db)
    tasks.rename_asked_labels(db, labels)
    terms.rename(db, renames.entities)
    sampled = {labels.get(name, name) for name in config.sample_labels}
    settings.change(db, sample_labels=sorted(sampled), terms_revision=config.terms_revision + 1)
    findings.forget(db)


def new_names(old: Schema, new: Schema) -> list[str]:
    return [name for x in LAYERS for name in sorted(_names(new, x) - _names(old, x))]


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
