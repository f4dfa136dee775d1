"""Choosing the next task for a person."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from chartmark.project.workbench import doubling, picking, reserving
from chartmark.project.workbench.advice import Adviser
from chartmark.project.workbench.following import is_answered
from chartmark.project.workbench.knowledge import blank_pipeline
from chartmark.project.workbench.opening import TakenError, check_free, open_task
from chartmark.project.workbench.sheets import Sheet
from chartmark.store import Connection, Store, leases, notes, settings, tasks
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question, Queue, StoredTask

_RANDOM_WORDS = (2_000, 50_000, 2_000_000)
"""Ever larger samples to look through when no pick of the strategy is waiting."""


def next_task(
    store: Store, adviser: Adviser, queue: Queue, author: str, rng: np.random.Generator
) -> Sheet | None:
    """The first task in line that nobody else has, or else a random one."""
    for words in _RANDOM_WORDS if queue in ("passage", "pair") else ():
        if sheet := _first_in_line(store, adviser, queue, author, rng):
            return sheet
        with store.reading() as db:
            found = _random(db, queue == "pair", words, author, rng)
        with store.writing() as db:
            for question in found:
                tasks.add(db, question)
    return _first_in_line(store, adviser, queue, author, rng)


def _first_in_line(
    store: Store, adviser: Adviser, queue: Queue, author: str, rng: np.random.Generator
) -> Sheet | None:
    while True:
        with store.reading() as db:
            config, answered, found = settings.load(db), [], None
            for task in _line(db, queue, author, config, rng):
                with suppress(TakenError):
                    if not _still_open(db, task, config):
                        answered += [task] * bool(task.number)
                        continue
                    check_free(db, task, author)
                    found = task
                    break
        if answered:
            with store.writing() as db:
                for task in answered:
                    if tasks.exists(db, task.number) and tasks.load(db, task.number) == task:
                        tasks.remove(db, task.number)
        with suppress(TakenError):
            return open_task(store, adviser, found, author, dealt=True) if found else None


def _line(
    db: Connection, queue: Queue, author: str, config: Settings, rng: np.random.Generator
) -> Iterator[StoredTask]:
    """Every task that the queue could hand out, in order. Those not yet stored have number 0."""
    if not (config.schema.relations if queue == "pair" else config.schema.entities):
        return
    # What was asked for goes before a task that only opened by itself.
    left = sorted(tasks.left_open(db, queue, author), key=lambda task: not task.requested)
    yield from (task for task in left if task.requested or task.base)
    stored = tasks.waiting(db, queue)
    if (first := next(stored, None)) and first.requested:
        yield first
    yield from left
    yield from doubling.second_versions(db, queue, author)
    yield from leases.lapsed(db, queue)
    new: Iterator[Question] = iter(())
    if queue in ("passage", "note"):
        new = reserving.due(db, queue, config)
    elif queue == "test":
        new = reserving.drawn(db, "test", queue, config)
    elif queue == "sample":
        new = reserving.sampled(db, config)
    yield from (StoredTask(0, question) for question in new)
    yield from chain(filter(None, [first]), stored)
    if queue == "note":
        yield from (StoredTask(0, question) for question in _whole_notes(db, config, rng))


def note_task(db: Connection, id: str) -> StoredTask:
    """The task for a whole note that the expert picked."""
    if (number := notes.number_of(db, id)) is None:
        raise notes.NotFoundError(f"The project has no note {id!r}.")
    task = tasks.whole_note(db, number)
    if task is None or (
        task.state in ("confirmed", "closed") and not notes.is_complete(db, number)
    ):
        reason = (
            reserving.REASONS["test"] if notes.is_blind(db, number) else "You picked this note."
        )
        return StoredTask(0, reserving.whole(db, number, reason))
    return task


def _still_open(db: Connection, task: StoredTask, config: Settings) -> bool:
    question = task.question
    if task.double or question.queue == "mistake":
        return True
    unbidden = task.number and task.state == "waiting" and not task.requested
    if unbidden and tasks.was_asked(db, question, config.labels_event):
        return False
    note = notes.load(db, question.note).document
    whole = set(question.pair or ()) <= {entity.key for entity in note.entities}
    return whole and not is_answered(note, question, config.schema)


def _whole_notes(db: Connection, config: Settings, rng: np.random.Generator) -> Iterator[Question]:
    """The notes with imported suggestions, and then the others at random."""
    asked = tasks.asked(db, "note", config.labels_event)
    drawn = notes.unfinished(db, int(rng.integers(notes.LOTS)))
    for number, reason in chain(
        ((number, "") for number in notes.with_suggestions(db, "train")),
        ((number, "Picked at random.") for number, _ in drawn),
    ):
        if number not in asked:
            yield reserving.whole(db, number, reason)


def _random(
    db: Connection, pairs: bool, words: int, author: str, rng: np.random.Generator
) -> list[Question]:
    config = settings.load(db)
    if not (config.schema.relations if pairs else config.schema.entities):
        return []
    sample = picking.sample_notes(db, rng, words, annotated=pairs)
    documents, numbers = picking.load_pool(
        db, (n for n in sample if not leases.holder(db, n, author))
    )
    learner = picking.learner(
        documents, blank_pipeline(config), "pair" if pairs else "passage", rng
    )
    asked = tasks.asked(db, learner.unit, config.labels_event)
    return picking.pick(learner, numbers, "random", 10, config, asked)
