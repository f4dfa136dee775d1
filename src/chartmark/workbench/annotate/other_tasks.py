"""Keeping a note's tasks in step with its annotations."""

import json
from dataclasses import replace

from chartmark.core import Document, Schema
from chartmark.core.coverage import Coverage
from chartmark.store import Connection, items, tasks
from chartmark.store.notes import Note
from chartmark.store.states import UNFINISHED
from chartmark.store.tasks import Question
from chartmark.workbench.annotate.entity_ids import Moves, moves_between
from chartmark.workbench.annotate.suggestions import after_other_work


def moved(question: Question, moves: Moves) -> Question:
    """The question about the same two entities, as they are now."""
    if not question.pair:
        return question
    first, second = (moves[key].key if key in moves else key for key in question.pair)
    return replace(question, pair=(first, second))


def without_removed(question: Question, moves: Moves) -> Question:
    """An entity of the pair that is not among those moved loses its label, and so matches none."""
    if not question.pair:
        return question
    kept = {entity.key for entity in moves.values()}
    first, second = (key if key in kept else (key[0], "") for key in question.pair)
    return replace(question, pair=(first, second))


def is_answered(note: Document, question: Question, schema: Schema) -> bool:
    if not question.pair:
        return schema.only(question.labels).fully_reviewed(note, question.start, question.end)
    settled = Coverage(note)
    return all(settled.relation(*question.pair, label) for label in schema.relation_labels)


def follow(
    db: Connection, old: Note, new: Note, schema: Schema, author: str, editing: int | None = None
) -> None:
    """After a change to the note: pairs follow their entities and, in all tasks but the one that
    is `editing`, suggestions that it settles go, and a question that it answers is closed.
    """
    moves = moves_between(old, new)
    for task in tasks.of_note(db, new.number):
        if (question := moved(task.question, moves)) != task.question:
            tasks.update(db, task.number, pair=json.dumps(question.pair))
        if task.number == editing:
            continue
        if task.pending not in (None, "[]"):
            pending = items.unpack(new.document, task.pending)
            left = after_other_work(pending, old.document, new.document, moves)
            tasks.update(db, task.number, pending=items.pack(left))
        if (
            task.state in UNFINISHED
            and is_answered(new.document, question, schema)
            and not is_answered(old.document, task.question, schema)
            and question.queue != "mistake"
        ):
            tasks.advance(db, task, "close", author)
