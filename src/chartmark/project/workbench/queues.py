"""Handing out the next task."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from chartmark.active.steps import Unit
from chartmark.core import Document, Schema
from chartmark.metrics.coverage import Coverage
from chartmark.project.workbench import picking
from chartmark.project.workbench.advice import Adviser
from chartmark.project.workbench.knowledge import blank_pipeline
from chartmark.project.workbench.sheets import Sheet, make_sheet
from chartmark.store import Connection, Store, items, notes, settings, tasks
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question, StoredTask

_RANDOM_WORDS = (2_000, 50_000, 2_000_000)
"""Ever larger samples to look through when no pick of the strategy is waiting."""


def next_task(
    store: Store, adviser: Adviser, unit: Unit, author: str, rng: np.random.Generator
) -> Sheet | None:
    """The author's open task, or else the best one waiting, or else a random one."""
    sizes = iter(_RANDOM_WORDS)
    while True:
        with store.writing() as db:
            config = settings.load(db)
            if not config.schema.entities or (unit == "pair" and not config.schema.relations):
                return None
            while task := tasks.left_open(db, unit, author) or tasks.next_waiting(db, unit):
                if _still_open(db, task, config):
                    return open_task(db, adviser, task, author)
                tasks.remove(db, task.number)
        if (words := next(sizes, None)) is None:
            return None
        with store.reading() as db:
            found = _whole_notes(db, rng) if unit == "note" else _random(db, unit, words, rng)
        with store.writing() as db:
            for question in found:
                tasks.add(db, question)


def open_task(db: Connection, adviser: Adviser, task: StoredTask, author: str) -> Sheet:
    """The task's sheet. Its suggestions are made the first time, and then never move."""
    config, question = settings.load(db), task.question
    note = notes.load(db, question.note)
    if task.state == "waiting":
        imported = notes.suggestions(db, note)
        offer, doubt = adviser.offer(note.document, question, config.schema, imported)
        reason = question.reason or doubt or "Its wording is new, or it was drawn as a spot check."
        offered, pending = items.pack(offer), items.pack(_suggested(offer))
        tasks.update(
            db,
            task.number,
            state="open",
            author=author,
            reason=reason,
            offered=offered,
            pending=pending,
        )
        task = tasks.load(db, task.number)
    return make_sheet(task, note, config)


def open_note(db: Connection, adviser: Adviser, id: str, author: str) -> Sheet:
    """A whole note that the expert picked."""
    if (number := notes.number_of(db, id)) is None:
        raise notes.NotFoundError(f"The project has no note {id!r}.")
    task = tasks.whole_note(db, number)
    if task is None or (task.state == "confirmed" and not notes.is_complete(db, number)):
        task = tasks.load(db, tasks.add(db, _whole(db, number, "You picked this note.")))
    return open_task(db, adviser, task, author)


def _suggested(offer: Document) -> Document:
    relations = tuple(relation for relation in offer.relations if relation.score is not None)
    entities = {entity for entity in offer.entities if entity.score is not None}
    entities |= {end for relation in relations for end in (relation.head, relation.tail)}
    return replace(offer, entities=tuple(entities), relations=relations)


def _still_open(db: Connection, task: StoredTask, config: Settings) -> bool:
    question = task.question
    if task.state == "waiting" and tasks.was_asked(db, question, config.labels_event):
        return False
    note = notes.load(db, question.note).document
    if question.pair:
        return _pair_is_open(note, question, config.schema)
    return not config.schema.fully_reviewed(note, question.start, question.end)


def _pair_is_open(note: Document, question: Question, schema: Schema) -> bool:
    pair, settled = [e.key for e in note.entities if e.key in (question.pair or ())], Coverage(note)
    return len(pair) == 2 and not all(
        settled.relation(pair[0], pair[1], label) for label in schema.relation_labels
    )


def _whole(db: Connection, number: int, reason: str) -> Question:
    length = len(notes.load(db, number).document.text)
    return Question("note", number, 0, length, None, number, reason)


def _whole_notes(db: Connection, rng: np.random.Generator) -> list[Question]:
    """The next note with imported suggestions, or else a random one."""
    since = settings.load(db).labels_event
    drawn = (number for number, _ in notes.unfinished(db, int(rng.integers(notes.LOTS))))
    questions: Iterator[Question] = chain(
        (_whole(db, number, "") for number in notes.with_suggestions(db, "train")),
        (_whole(db, number, "Picked at random.") for number in drawn),
    )
    return list(islice((q for q in questions if not tasks.was_asked(db, q, since)), 1))


def _random(db: Connection, unit: Unit, words: int, rng: np.random.Generator) -> list[Question]:
    config = settings.load(db)
    sample = picking.sample_notes(db, rng, words, annotated=unit == "pair")
    documents, numbers = picking.load_pool(db, sample)
    learner = picking.learner(documents, blank_pipeline(config), unit, rng)
    found = picking.pick(learner, numbers, "random", 10 + tasks.set_aside(db), config)
    return picking.unasked(db, found)[:10]
