"""Handing out the next task."""

from dataclasses import replace
from itertools import chain

import numpy as np

from chartmark.active.steps import Unit
from chartmark.core import Document, Schema
from chartmark.core.coverage import Coverage
from chartmark.project.workbench import picking
from chartmark.project.workbench.advice import Adviser
from chartmark.project.workbench.knowledge import blank_pipeline
from chartmark.project.workbench.sheets import Sheet, make_sheet
from chartmark.store import Connection, Store, items, notes, settings, tasks
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question, StoredTask

_RANDOM_WORDS = (2_000, 50_000, 2_000_000)
"""Ever larger samples to look through when no pick of the strategy is waiting."""

_NO_DOUBT = "Its wording is new, or it was drawn as a spot check."


def next_task(
    store: Store, adviser: Adviser, unit: Unit, author: str, rng: np.random.Generator
) -> Sheet | None:
    """The author's open task, or else the best one waiting, or else a random one."""
    for words in _RANDOM_WORDS:
        if sheet := _first_in_line(store, adviser, unit, author):
            return sheet
        with store.reading() as db:
            schema = settings.load(db).schema
            if not (schema.relations if unit == "pair" else schema.entities):
                return None
            found = _whole_notes(db, rng) if unit == "note" else _random(db, unit, words, rng)
        with store.writing() as db:
            for question in found:
                tasks.add(db, question)
    return _first_in_line(store, adviser, unit, author)


def _first_in_line(store: Store, adviser: Adviser, unit: Unit, author: str) -> Sheet | None:
    while True:
        with store.reading() as db:
            task = tasks.left_open(db, unit, author) or tasks.next_waiting(db, unit)
            if task is None:
                return None
            wanted = _still_open(db, task, settings.load(db))
        if wanted:
            return open_task(store, adviser, task, author)
        with store.writing() as db:
            if tasks.exists(db, task.number) and tasks.load(db, task.number).state == task.state:
                tasks.remove(db, task.number)


def open_task(store: Store, adviser: Adviser, task: StoredTask, author: str) -> Sheet:
    """The task's sheet. Its suggestions are made the first time, and then never move."""
    question = task.question
    while True:
        with store.reading() as db:
            config, note = settings.load(db), notes.load(db, question.note)
            if tasks.exists(db, task.number):
                task = tasks.load(db, task.number)
            if task.state != "waiting":
                return make_sheet(task, note, config)
            imported = notes.suggestions(db, note)
        # The model runs outside the write lock, so that no other save waits for it.
        offer, doubt = adviser.offer(note.document, question, config, imported)
        with store.writing() as db:
            if settings.load(db).schema_revision != config.schema_revision:
                continue
            # Retraining may have replaced the queue meanwhile.
            number = task.number if tasks.exists(db, task.number) else tasks.add(db, question)
            if tasks.load(db, number).state == "waiting":
                tasks.update(
                    db,
                    number,
                    state="open",
                    author=author,
                    reason=question.reason or doubt or _NO_DOUBT,
                    offered=items.pack(offer),
                    pending=items.pack(_suggested(offer, note.document)),
                )
            task = tasks.load(db, number)


def note_task(db: Connection, id: str) -> StoredTask:
    """The task for a whole note that the expert picked."""
    if (number := notes.number_of(db, id)) is None:
        raise notes.NotFoundError(f"The project has no note {id!r}.")
    task = tasks.whole_note(db, number)
    if task is None or (task.state == "confirmed" and not notes.is_complete(db, number)):
        task = tasks.load(db, tasks.add(db, _whole(db, number, "You picked this note.")))
    return task


def _suggested(offer: Document, note: Document) -> Document:
    relations = tuple(relation for relation in offer.relations if relation.score is not None)
    own = set(note.entities)
    entities = {e for e in offer.entities if e.score is not None or e not in own}
    entities |= {end for relation in relations for end in (relation.head, relation.tail)}
    return replace(offer, entities=tuple(entities), relations=relations)


def _still_open(db: Connection, task: StoredTask, config: Settings) -> bool:
    question = task.question
    unbidden = task.state == "waiting" and not task.requested
    if unbidden and tasks.was_asked(db, question, config.labels_event):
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
    asked = tasks.asked(db, "note", settings.load(db).labels_event)
    drawn = notes.unfinished(db, int(rng.integers(notes.LOTS)))
    for number, reason in chain(
        ((number, "") for number in notes.with_suggestions(db, "train")),
        ((number, "Picked at random.") for number, _ in drawn),
    ):
        if number not in asked:
            return [_whole(db, number, reason)]
    return []


def _random(db: Connection, unit: Unit, words: int, rng: np.random.Generator) -> list[Question]:
    config = settings.load(db)
    sample = picking.sample_notes(db, rng, words, annotated=unit == "pair")
    documents, numbers = picking.load_pool(db, sample)
    learner = picking.learner(documents, blank_pipeline(config), unit, rng)
    asked = tasks.asked(db, unit, config.labels_event)
    return picking.pick(learner, numbers, "random", 10, config, asked)
