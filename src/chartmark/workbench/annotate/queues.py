"""Choosing a person's next task, and opening it with its lease and its suggestions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from chartmark.core import ChartmarkError
from chartmark.project.live_model import blank_pipeline
from chartmark.store import (
    Connection,
    Store,
    doubles,
    effort,
    items,
    leases,
    notes,
    settings,
    tasks,
)
from chartmark.store.settings import Settings
from chartmark.store.states import FINISHED, task_after
from chartmark.store.tasks import Question, Queue, StoredTask
from chartmark.workbench.annotate import double_annotation, held_out_queue
from chartmark.workbench.annotate.other_tasks import is_answered
from chartmark.workbench.annotate.sheets import Sheet, make_sheet
from chartmark.workbench.annotate.suggestions import Suggester, standing
from chartmark.workbench.learn import selection

_RANDOM_WORDS = (2_000, 50_000, 2_000_000)
"""Ever larger samples to look through when no pick of the strategy is waiting."""
_NO_DOUBT = "Its wording is new, or it was drawn as a spot check."


def next_task(
    store: Store, suggester: Suggester, queue: Queue, author: str, rng: np.random.Generator
) -> Sheet | None:
    """The first task in line that nobody else has, or else a random one."""
    for words in _RANDOM_WORDS if queue in ("passage", "pair") else ():
        if sheet := _first_in_line(store, suggester, queue, author, rng):
            return sheet
        with store.reading() as db:
            found = _random(db, queue == "pair", words, author, rng)
        with store.writing() as db:
            for question in found:
                tasks.add(db, question)
    return _first_in_line(store, suggester, queue, author, rng)


def _first_in_line(
    store: Store, suggester: Suggester, queue: Queue, author: str, rng: np.random.Generator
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
            return open_task(store, suggester, found, author, dealt=True) if found else None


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
    yield from double_annotation.second_versions(db, queue, author)
    yield from leases.lapsed(db, queue)
    new: Iterator[Question] = iter(())
    if queue in ("passage", "note"):
        new = held_out_queue.due(db, queue, config)
    elif queue == "test":
        new = held_out_queue.drawn(db, "test", queue, config)
    elif queue == "sample":
        new = held_out_queue.sampled(db, config)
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
            held_out_queue.REASONS["test"]
            if notes.is_blind(db, number)
            else "You picked this note."
        )
        return StoredTask(0, held_out_queue.whole(db, number, reason))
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
            yield held_out_queue.whole(db, number, reason)


def _random(
    db: Connection, pairs: bool, words: int, author: str, rng: np.random.Generator
) -> list[Question]:
    config = settings.load(db)
    if not (config.schema.relations if pairs else config.schema.entities):
        return []
    sample = selection.sample_notes(db, rng, words, annotated=pairs)
    documents, numbers = selection.load_pool(
        db, (n for n in sample if not leases.holder(db, n, author))
    )
    learner = selection.learner(
        documents, blank_pipeline(config), "pair" if pairs else "passage", rng
    )
    asked = tasks.asked(db, learner.unit, config.labels_event)
    return selection.pick(learner, numbers, "random", 10, config, asked)


class TakenError(ChartmarkError):
    """Somebody else is working on the text."""


def check_free(db: Connection, task: StoredTask, author: str) -> None:
    """A person's own finished task is always theirs to go back to, and so is their version."""
    ended = task.state not in ("waiting", "open")
    if task.number and (task.double or (ended and task.author == author)):
        return
    if not task.double and doubles.unsettled(db, task.question):
        raise TakenError(
            "Two people are annotating this text apart. It is free once their versions are settled."
        )
    if holder := leases.holder(db, task.question.note, author, task.double):
        raise TakenError(
            f"{holder} is working on this note. It is free when they finish or sign out, or "
            f"{leases.MINUTES} minutes after their last edit."
        )
    if task.double and not doubles.wanting(db, author, task.double):
        raise TakenError("Somebody else is annotating this already.")


def open_task(
    store: Store, suggester: Suggester, task: StoredTask, author: str, *, dealt: bool = False
) -> Sheet:
    """The task's sheet. Its suggestions are made the first time, and then never move.

    A task that is `dealt` by a queue, and not picked by the person, may be annotated twice.
    """
    while True:
        with store.reading() as db:
            task, config = _current(db, task), settings.load(db)
            check_free(db, task, author)
            question, new = task.question, task.state == "waiting"
            note = (
                notes.load(db, question.note)
                if new
                else double_annotation.as_seen(db, task, author)
            )
            if task.state not in ("waiting", "open") or leases.is_fresh(task, author):
                return make_sheet(task, note, config)
            twice = (
                new and dealt and double_annotation.wanted(db, task, note.document, author, config)
            )
            blind = twice or question.queue == "mistake" or notes.is_blind(db, question.note)
            imported = notes.suggestions(db, note)
        columns: dict[str, Any] = {"blind": True} if new else {}
        if new and not blind:
            # The model runs outside the write lock, so that no other save waits for it.
            offer = suggester.offer(note.document, question, config, imported)
            columns = {
                "reason": question.reason or offer.doubt or _NO_DOUBT,
                "offered": items.pack(offer.shown),
                "prior": items.pack(offer.work),
                "pending": items.pack(standing(offer.shown, offer.work)),
            }
        with store.writing() as db:
            if settings.load(db) != config or _current(db, task) != task:
                continue
            check_free(db, task, author)
            # Retraining may have replaced the queue meanwhile.
            number = task.number if tasks.exists(db, task.number) else tasks.add(db, question)
            if twice:
                columns |= double_annotation.begin(db, task, author, config)
            if new and not task.double and question.queue in ("passage", "note", "test"):
                words = len(note.document.text[question.start : question.end].split())
                effort.add(db, question.note, words, drawn=dealt)
            state = task_after(task.state, "open")
            tasks.update(db, number, state=state, author=author, leased=leases.until(), **columns)
            task = tasks.load(db, number)
            return make_sheet(task, double_annotation.as_seen(db, task, author), config)


def _current(db: Connection, task: StoredTask) -> StoredTask:
    return tasks.load(db, task.number) if tasks.exists(db, task.number) else task


def recent_tasks(store: Store, author: str, limit: int) -> list[dict[str, Any]]:
    with store.reading() as db:
        return tasks.finished(db, author, [*FINISHED, "skipped", "flagged"], limit)


def tasks_set_aside(store: Store) -> list[dict[str, Any]]:
    with store.reading() as db:
        found = tasks.finished(db, None, ["flagged", "skipped"], 200)
        return [row | {"opening": tasks.opening_words(db, row["task"], 200)} for row in found]
