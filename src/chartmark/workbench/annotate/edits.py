"""Saving an edit, and moving its task on."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from chartmark.core import FALSE, TRUE, ChartmarkError, Document, Entity, InvalidValueError, Schema
from chartmark.store import Connection, annotations, items, leases, notes, rounds, settings, tasks
from chartmark.store.notes import Note
from chartmark.store.settings import Settings
from chartmark.store.states import Event, task_after
from chartmark.store.tasks import Question, StoredTask
from chartmark.workbench.annotate import confirmation, double_annotation, other_tasks, suggestions
from chartmark.workbench.annotate.entity_ids import base_of, identify, moves_between, with_work
from chartmark.workbench.annotate.sheets import (
    Edit,
    Sheet,
    entities_by_id,
    make_sheet,
    split_markup,
)


class StaleEditError(ChartmarkError):
    """The edit was made on an older version of the note. `current` is what is stored."""

    def __init__(self, current: Sheet) -> None:
        super().__init__("This note or the labels were changed elsewhere since it was opened.")
        self.current = current


@dataclass(frozen=True, slots=True)
class _Outcome:
    """What an edit would make of a note."""

    base: Note
    note: Note
    shown: Document
    """With the suggestions too."""
    question: Question


def apply_edit(db: Connection, number: int, edit: Edit, author: str) -> int:
    """Store the edit unless it is stale, and return the note's revision."""
    config, task = settings.load(db), tasks.load(db, number)
    note, schema = (
        double_annotation.as_seen(db, task, author),
        config.schema.only(task.question.labels),
    )
    if edit.schema_revision != config.schema_revision:
        raise StaleEditError(make_sheet(task, note, config))
    event: Event = "submit" if task.double and edit.action == "confirm" else edit.action
    outcome = _outcome(task, note, edit, event, config)
    earlier = items.unpack(note.document, task.pending)
    pending = items.pack(suggestions.standing(outcome.shown, outcome.note.document))
    changed = _content(outcome.note) != _content(note)
    rejected = pending != items.pack(suggestions.standing(earlier, note.document))
    if task.state == "closed" and event == "submit":
        double_annotation.check_not_compared(db, task)
    # The same edit twice, as when a reply was lost, is no conflict.
    if edit.revision != note.revision and (changed or rejected):
        raise StaleEditError(make_sheet(task, note, config))
    if changed or task_after(task.state, event) != task.state:
        double_annotation.check_not_compared(db, task)
    _check(outcome.shown, (*note.document.entities, *earlier.entities), config.known, schema)
    saved = _store(db, task, note, outcome.note, edit, config, author) if changed else note
    if not task.double:
        saved = annotations.touch(db, note) if rejected and not changed else saved
        base = notes.pack(note) if outcome.base is note else task.base
        base = base if edit.action == "save" else None
        pair = outcome.question.pair and json.dumps(outcome.question.pair)
        tasks.update(db, number, pending=pending, base=base, pair=pair, revision=saved.revision)
    seconds = edit.seconds if edit.revision == note.revision else 0
    _advance(db, task, event, edit.comment, seconds, author)
    if tallied := event == "confirm" and not task.blind:
        counts = suggestions.tally(task, outcome.question, saved.document, schema)
        tasks.update(db, number, add_seconds=0, **counts)
    if rounds.counts(note.document):
        rounds.credit_task(db, number, seconds, confirmed=tallied)
    if task.double:
        double_annotation.compare_if_complete(db, task.double, author)
    return saved.revision


def _outcome(task: StoredTask, note: Note, edit: Edit, event: Event, config: Settings) -> _Outcome:
    schema = config.schema.only(task.question.labels)
    base = base_of(task, note)
    own, shown = split_markup(edit, note.document, schema)
    work = shown if edit.action == "confirm" else own
    kept = set(items.keys(work))
    marks = {id: e for id, e in entities_by_id(edit.entities).items() if e.key in kept}
    new = with_work(base, work, identify(marks, note, base, schema), schema)
    moves = moves_between(base, new)
    question = other_tasks.moved(task.question, moves_between(note, new))
    if event == "confirm":  # The page stops asking about a pair, even if one is marked anew.
        question = other_tasks.without_removed(question, moves)
    document = confirmation.corrected(base.document, new.document, moves, schema)
    document = confirmation.undecided(document, shown, moves, schema, config.known)
    effect = confirmation.effect_of(task, event, document, question)
    # A likely mistake was confirmed before, perhaps for fewer labels than there are today.
    if effect == "confirm" and question.queue != "mistake":
        document = confirmation.confirmed(document, question, schema)
    elif effect == "take back":
        document = confirmation.reopened(document, question, schema)
    new = new._replace(document=document)
    if not task.double:
        drafts = confirmation.drafts_in(base, new, set(items.keys(own)), question, effect, schema)
        new = new._replace(drafts=drafts)
    return _Outcome(base, new, shown, question)


def _content(note: Note) -> object:
    own = note.document
    return {*own.entities, *own.relations, *own.reviewed, *own.judgements}, note.drafts


def _store(
    db: Connection,
    task: StoredTask,
    old: Note,
    new: Note,
    edit: Edit,
    config: Settings,
    author: str,
) -> Note:
    if task.double:
        return double_annotation.save(db, task, new.document, author)
    double_annotation.check_not_overruled(db, old, new, author)
    saved = annotations.save(
        db, old, new.document, config.schema, author, edit.action, new.drafts, new.stored_ids
    )
    other_tasks.follow(db, old, saved, config.schema, author, task.number)
    return saved


def _advance(
    db: Connection, task: StoredTask, event: Event, comment: str | None, seconds: float, author: str
) -> None:
    """Whoever changes a task's state becomes its author."""
    columns: dict[str, object] = {} if comment is None else {"comment": comment}
    if tasks.advance(db, task, event, author, comment) != task.state or task.author == author:
        columns |= {"author": author, "leased": leases.until()}
    tasks.update(db, task.number, add_seconds=seconds, **columns)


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
