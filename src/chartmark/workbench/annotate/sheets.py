"""What the annotation screen is given, and what it sends back."""

import datetime
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic import Field

from chartmark.active import Unit
from chartmark.core import (
    FALSE,
    Document,
    Entity,
    EntityKey,
    InvalidValueError,
    Relation,
    Schema,
    Span,
    Split,
    merge_spans,
)
from chartmark.core.messages import FailFast, Message, Offset
from chartmark.core.schema_file import schema_to_record
from chartmark.store import items
from chartmark.store.notes import Note
from chartmark.store.settings import Settings
from chartmark.store.states import Action, TaskState
from chartmark.store.tasks import Queue, StoredTask


class Mark(Message):
    """An entity."""

    id: str
    """Unique within one message. Send a sheet's id back, and the entity stays the same one through
    any edit. A new mark may have any other.
    """
    label: str
    fragments: FailFast[list[tuple[Offset, Offset]]] = Field(min_length=1)
    """Half-open ranges of code points."""
    attributes: dict[str, str] = Field(default={})
    proposed: dict[str, str] = Field(default={})
    """Attributes suggested for an entity that is a person's own. `confirm` accepts them."""
    code: str | None = None
    suggested: bool = False
    score: float | None = None


class Link(Message):
    """A relation between two marks."""

    label: str
    head: str
    tail: str
    suggested: bool = False
    score: float | None = None


class Markup(Message):
    """Everything on a note: a person's work anywhere in it, and the suggestions in the task."""

    entities: FailFast[list[Mark]]
    relations: FailFast[list[Link]] = Field(default=[])


class Sheet(Markup):
    task: int
    unit: Unit
    queue: Queue
    blind: bool
    """Whether it gets no suggestions."""
    labels: dict[str, Any] | None
    """Where only some labels are asked for: those, in the shape of a schema file."""
    state: TaskState
    reason: str
    """Why this task was chosen."""
    comment: str
    start: int
    end: int
    pair: tuple[str, str] | None
    note: str
    patient: str | None
    date: datetime.date | None
    split: Split | None
    text: str
    reviewed: list[Span]
    """The ranges already confirmed for today's labels."""
    revision: int
    schema_revision: int


class Edit(Markup):
    """The whole markup as the page now shows it, and what to do with it."""

    revision: int
    """Of the sheet that was edited, or from the last save."""
    schema_revision: int
    action: Action = "save"
    """`confirm` accepts the remaining suggestions and marks the task's range as complete. `reopen`
    takes that back, and so does `flag`.
    """
    comment: str | None = Field(None, max_length=10_000)
    seconds: float = Field(0, ge=0, le=86_400)
    """Active time since the last save."""


def make_sheet(task: StoredTask, note: Note, settings: Settings) -> Sheet:
    question, document = task.question, note.document
    schema = settings.schema.only(question.labels)
    work = schema.restrict(document)
    pending = schema.restrict(items.unpack(document, task.pending))
    entities = {e.key: (e, True) for e in pending.entities} | {
        e.key: (e, False) for e in work.entities
    }
    relations = {r.key: (r, True) for r in pending.relations}
    relations |= {r.key: (r, False) for r in work.relations}
    offered = {entity.key: entity for entity in pending.entities}
    own = note.ids
    ids = {key: own.get(key, f"S{number}") for number, key in enumerate(sorted(entities), 1)}
    pair = question.pair if question.pair and all(key in ids for key in question.pair) else None
    return Sheet(
        task=task.number,
        unit=question.unit,
        queue=question.queue,
        blind=task.blind,
        labels=schema_to_record(schema) if question.labels else None,
        state=task.state,
        reason=question.reason,
        comment=task.comment,
        start=question.start,
        end=question.end,
        pair=pair and (ids[pair[0]], ids[pair[1]]),
        note=document.id,
        patient=document.patient,
        date=document.date,
        split=document.split,
        text=document.text,
        reviewed=list(schema.reviewed_spans(document)),
        revision=note.revision,
        schema_revision=settings.schema_revision,
        entities=[_mark(id, schema, offered.get(key), *entities[key]) for key, id in ids.items()],
        relations=[link(relation, ids, suggested) for relation, suggested in relations.values()],
    )


def _mark(id: str, schema: Schema, offered: Entity | None, entity: Entity, suggested: bool) -> Mark:
    proposed = {
        name: value
        for name, value in (offered.attributes if offered else {}).items()
        if name not in entity.attributes and name in schema.attribute_names and value != FALSE
    }
    return Mark(
        id=id,
        label=entity.label,
        fragments=list(entity.fragments),
        attributes=dict(entity.attributes),
        proposed=proposed,
        code=entity.code,
        suggested=suggested,
        score=entity.score,
    )


def link(relation: Relation, ids: dict[EntityKey, str], suggested: bool) -> Link:
    head, tail = ids[relation.head.key], ids[relation.tail.key]
    return Link(
        label=relation.label, head=head, tail=tail, suggested=suggested, score=relation.score
    )


def entities_by_id(marks: Iterable[Mark]) -> dict[str, Entity]:
    """Marks with the same label and offsets are one entity: a person's, if either is."""
    merged: dict[EntityKey, Entity] = {}
    found = {}
    for mark in sorted(marks, key=lambda mark: mark.suggested):
        if mark.id in found or any(start >= end for start, end in mark.fragments):
            raise InvalidValueError(f"Entity {mark.id!r} is listed twice or has an empty range.")
        fragments = merge_spans(mark.fragments)
        entity = Entity(mark.label, fragments, mark.attributes, mark.code, mark.score)
        found[mark.id] = merged.setdefault(entity.key, entity)
    return found


def split_markup(markup: Markup, note: Document, schema: Schema) -> tuple[Document, Document]:
    """The note with a person's work alone, and with everything shown."""
    entities, symmetric = entities_by_id(markup.entities), schema.symmetric_labels
    stored = {relation.key: relation for relation in note.relations}
    shown: dict[object, Relation] = {}
    own: dict[object, Relation] = {}
    for item in markup.relations:
        if item.head not in entities or item.tail not in entities:
            raise InvalidValueError(f"A {item.label} relation names an entity that is not listed.")
        ends = entities[item.head], entities[item.tail]
        # A stored relation keeps its own form, whatever the schema says of its label today.
        old = stored.get((ends[0].key, ends[1].key, item.label))
        unordered = old.symmetric if old else item.label in symmetric
        relation = Relation(item.label, *ends, unordered, item.score)
        shown[relation.key] = relation
        if not item.suggested:
            own[relation.key] = relation
    # Linking a suggested entity accepts it.
    accepted = {entities[mark.id] for mark in markup.entities if not mark.suggested}
    accepted |= {end for relation in own.values() for end in (relation.head, relation.tail)}
    bare = note.bare()
    whole = replace(bare, entities=tuple(set(entities.values())), relations=tuple(shown.values()))
    if proposed := {entities[m.id].key: m.proposed for m in markup.entities if m.proposed}:
        whole = whole.map_entities(
            lambda e: replace(e, attributes={**proposed.get(e.key, {}), **e.attributes})
        )
    return replace(bare, entities=tuple(accepted), relations=tuple(own.values())), whole
