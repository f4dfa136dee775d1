"""Giving a task to a person: its lease, and its suggestions if it is to have any."""

from typing import Any

from chartmark.core import ChartmarkError
from chartmark.project.workbench import doubling
from chartmark.project.workbench.advice import Adviser
from chartmark.project.workbench.sheets import Sheet, make_sheet
from chartmark.project.workbench.suggestions import standing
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
from chartmark.store.states import task_after
from chartmark.store.tasks import StoredTask

_NO_DOUBT = "Its wording is new, or it was drawn as a spot check."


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
    store: Store, adviser: Adviser, task: StoredTask, author: str, *, dealt: bool = False
) -> Sheet:
    """The task's sheet. Its suggestions are made the first time, and then never move.

    A task that is `dealt` by a queue, and not picked by the person, may be annotated twice.
    """
    while True:
        with store.reading() as db:
            task, config = _current(db, task), settings.load(db)
            check_free(db, task, author)
            question, new = task.question, task.state == "waiting"
            note = notes.load(db, question.note) if new else doubling.as_seen(db, task, author)
            if task.state not in ("waiting", "open") or leases.is_fresh(task, author):
                return make_sheet(task, note, config)
            twice = new and dealt and doubling.wanted(db, task, note.document, author, config)
            blind = twice or question.queue == "mistake" or notes.is_blind(db, question.note)
            imported = notes.suggestions(db, note)
        columns: dict[str, Any] = {"blind": True} if new else {}
        if new and not blind:
            # The model runs outside the write lock, so that no other save waits for it.
            offer = adviser.offer(note.document, question, config, imported)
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
                columns |= doubling.begin(db, task, author, config)
            if new and not task.double and question.queue in ("passage", "note", "test"):
                words = len(note.document.text[question.start : question.end].split())
                effort.add(db, question.note, words, drawn=dealt)
            state = task_after(task.state, "open")
            tasks.update(db, number, state=state, author=author, leased=leases.until(), **columns)
            task = tasks.load(db, number)
            return make_sheet(task, doubling.as_seen(db, task, author), config)


def _current(db: Connection, task: StoredTask) -> StoredTask:
    return tasks.load(db, task.number) if tasks.exists(db, task.number) else task
