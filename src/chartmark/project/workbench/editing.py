"""Saving an edit, and ending a task."""

import json
from collections.abc import Iterable
from dataclasses import replace

from chartmark.active.checkpoints import edits_to
from chartmark.active.corrections import count_corrections
from chartmark.core import (
    FALSE,
    TRUE,
    ChartmarkError,
    Document,
    Entity,
    InvalidValueError,
    Judgement,
    Review,
    Schema,
    merge_spans,
    widen,
)
from chartmark.core.coverage import Coverage
from chartmark.metrics.matching import meaning
from chartmark.project.workbench import doubling, settling
from chartmark.project.workbench.sheets import Edit, Sheet, make_sheet, split_markup
from chartmark.store import Connection, annotations, history, items, leases, rounds, settings, tasks
from chartmark.store.notes import Note
from chartmark.store.tasks import Question, State, StoredTask

_STATES: dict[str, State] = {"confirm": "confirmed", "skip": "skipped", "flag": "flagged"}


class StaleEditError(ChartmarkError):
    """The edit was made on an older version of the note. `current` is what is stored."""

    def __init__(self, current: Sheet) -> None:
        super().__init__("This note or the labels were changed elsewhere since it was opened.")
        self.current = current


def apply_edit(db: Connection, number: int, edit: Edit, author: str) -> int:
    """Store the edit unless it is stale, and return the note's revision."""
    config, task = settings.load(db), tasks.load(db, number)
    note, schema = doubling.as_seen(db, task, author), config.schema.only(task.question.labels)
    if edit.schema_revision != config.schema_revision:
        raise StaleEditError(make_sheet(task, note, config))
    stored, confirming = note.document, edit.action == "confirm"
    own, shown = split_markup(edit, stored, schema)
    new = _merged(stored, shown if confirming else own, schema)
    # A disputed annotation was confirmed before, perhaps for fewer labels than there are today.
    if confirming and task.question.queue != "mistake":
        new = _confirmed(new, task.question, schema)
    pending, earlier = _pending(shown, new), items.unpack(stored, task.pending)
    answered = task.question if confirming or task.state == "confirmed" else None
    drafts = set() if task.double else _drafts(note, new, answered)
    unchanged = set(items.to_items(new)) == set(items.to_items(stored)) and drafts == note.drafts
    same_pending, current = pending == _pending(earlier, stored), edit.revision == note.revision
    # The same edit twice, as when a reply was lost, is no conflict.
    if not (current or (unchanged and same_pending)):
        raise StaleEditError(make_sheet(task, note, config))
    _check(shown, (*stored.entities, *earlier.entities), config.known, schema)
    if not unchanged and task.double:
        doubling.check_not_compared(db, task)
        note = doubling.save(db, task, new, author)
    elif not unchanged:
        note = annotations.save(db, note, new, config.schema, author, edit.action, drafts)
    elif not (same_pending or task.double):
        note = annotations.touch(db, note)

    columns: dict[str, object] = {"pending": None if task.double else pending}
    if task.author == author:
        columns["leased"] = leases.until()
    if edit.comment is not None:
        columns["comment"] = edit.comment
    state = _STATES.get(edit.action, task.state)
    # Skipping what was confirmed only moves on.
    if state != task.state and (task.state, state) != ("confirmed", "skipped"):
        doubling.check_not_compared(db, task)
        detail = {"task": number, "comment": edit.comment}
        event = history.record(db, author, f"task {state}", detail, note=note.number)
        columns |= {"state": state, "finished": event, "author": author}
    if confirming and not task.blind:
        columns |= _tally(task, new, schema)
    seconds = edit.seconds if current else 0
    tasks.update(db, number, add_seconds=seconds, **columns)
    if rounds.counts(stored):
        rounds.credit_task(db, number, seconds, confirmed=confirming and not task.blind)
    if task.double:
        settling.compare_if_complete(db, task.double)
    return note.revision


def _merged(stored: Document, work: Document, schema: Schema) -> Document:
    """The page's work, with what the page never sees: retired labels, reviews and judgements."""
    old = {entity.key: entity for entity in stored.entities}
    entities = {e.key: _taken_over(e, old.get(e.key)) for e in work.entities}
    entities |= {key: e for key, e in old.items() if e.label not in schema.entity_labels}
    kept = stored.map_entities(lambda entity: entities.get(entity.key))
    visible = {relation.key for relation in schema.restrict(kept).relations}
    before = {relation.key: relation for relation in kept.relations}
    relations = {key: relation for key, relation in before.items() if key not in visible}
    for r in work.relations:
        head, tail = entities[r.head.key], entities[r.tail.key]
        relations[r.key] = before.get(r.key) or replace(r, head=head, tail=tail, score=None)
    return replace(kept, entities=tuple(entities.values()), relations=tuple(relations.values()))


def _taken_over(entity: Entity, old: Entity | None) -> Entity:
    """The entity without a model's score, or a new `FALSE`, which its review says already."""
    if old == entity and old:
        return old
    before = old.attributes if old else {}
    held = {k: v for k, v in entity.attributes.items() if v != FALSE or before.get(k) == FALSE}
    return replace(entity, attributes=held, score=None)


def _confirmed(document: Document, question: Question, schema: Schema) -> Document:
    relations = frozenset(schema.relation_labels)
    if question.pair:
        pair = [entity for entity in document.entities if entity.key in question.pair]
        if len(pair) < 2:
            return document  # One of the two was a mistake, and has been removed.
        judgements = (*document.judgements, Judgement(pair[0], pair[1], relations))
        return replace(document, judgements=tuple(dict.fromkeys(judgements)))
    marked = merge_spans((entity.start, entity.end) for entity in document.entities)
    review = Review(
        *widen((question.start, question.end), marked),
        frozenset(schema.entity_labels),
        relations,
        frozenset(schema.attribute_names),
    )
    return replace(document, reviewed=tuple(dict.fromkeys((*document.reviewed, review))))


def _drafts(note: Note, new: Document, answered: Question | None) -> set[object]:
    """The keys of what nobody has confirmed, once the edit is saved and this question answered.

    An edit within confirmed text is a correction, and counts at once. So does a link that leads
    out of a confirmed passage, with the entity at its far end.
    """
    drafts = set(items.keys(new)) - set(items.keys(note.confirmed))
    if not drafts:
        return drafts
    settled = Coverage(new)
    sure = {end.key for judged in new.judgements for end in (judged.first, judged.second)}
    sure |= {e.key for e in new.entities if settled.entity(e.key) or _asks(answered, e)}
    for r in new.relations:
        if r.key not in drafts or settled.relation(*r.key) or _asks(answered, r.head, r.tail):
            drafts -= {r.key, r.head.key, r.tail.key}
    return drafts - sure


def _asks(question: Question | None, *entities: Entity) -> bool:
    """Whether the question is about this entity, or the link between these two."""
    if question is None:
        return False
    if question.pair:
        return {entity.key for entity in entities} == set(question.pair)
    return any(e.start < question.end and question.start < e.end for e in entities)


def _pending(shown: Document, work: Document) -> str:
    """The suggestions that still stand, with the entities that their relations need."""
    taken, linked = set(map(meaning, work.entities)), {item.key for item in work.relations}
    relations = tuple(r for r in shown.relations if r.key not in linked)
    entities = {e for e in shown.entities if meaning(e) not in taken}
    entities |= {end for relation in relations for end in (relation.head, relation.tail)}
    return items.pack(replace(shown, entities=tuple(entities), relations=relations))


def _check(shown: Document, old: Iterable[Entity], known: Schema, schema: Schema) -> None:
    """What is new must fit the schema. What was there already may stay."""
    allowed = {item for entity in old for item in entity.attributes.items()}
    allowed |= {
        (a.name, value) for a in known.attributes for value in (FALSE, *(a.values or [TRUE]))
    }
    for entity in shown.entities:
        if entity.label not in schema.entity_labels:
            raise InvalidValueError(f"The schema has no entity label {entity.label!r}.")
        for name, _ in entity.attributes.items() - allowed:
            raise InvalidValueError(f"The schema has no attribute {name!r} with that value.")
    for relation in shown.relations:
        if relation.label not in schema.relation_labels:
            raise InvalidValueError(f"The schema has no relation label {relation.label!r}.")


def _tally(task: StoredTask, final: Document, schema: Schema) -> dict[str, object]:
    """How many suggestions were offered and accepted unchanged, and the corrections made."""
    question, offered = task.question, items.unpack(final, task.offered)

    def keys(document: Document) -> set[object]:
        found = {meaning(e) for e in document.entities if _asks(question, e)}
        return found | {r.key for r in document.relations if _asks(question, r.head, r.tail)}

    def asked(document: Document) -> Document:
        pair = question.pair or ()
        inside = document.map_entities(lambda e: e if e.key in pair or _asks(question, e) else None)
        return schema.restrict(inside)

    # An offer lists the work that was there already without scores.
    earlier = offered.map_entities(lambda entity: entity if entity.score is None else None)
    earlier = replace(earlier, relations=tuple(r for r in earlier.relations if r.score is None))
    suggested, kept = keys(offered) - keys(earlier), keys(final) - keys(earlier)
    before, after = asked(offered), asked(final)
    edits = count_corrections(before, after)
    return {
        "suggested": len(suggested),
        "accepted": len(suggested & kept),
        "added": edits.added + edits.changed,
        "deleted": edits.deleted,
        "changed": edits.changed,
        "edits": json.dumps(edits_to(before, after.confirmed())) if rounds.counts(final) else None,
    }
