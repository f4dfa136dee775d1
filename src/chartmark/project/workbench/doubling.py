"""Having a text annotated twice: which texts, and each person's version of them."""

import zlib
from dataclasses import replace
from typing import Final

from chartmark.core import ChartmarkError, Document
from chartmark.core.errors import ForbiddenError
from chartmark.store import Connection, doubles, history, items, notes, tasks, users
from chartmark.store.notes import Note
from chartmark.store.settings import Settings
from chartmark.store.tasks import Queue, StoredTask

_MOST_ALONE: Final = 20
"""Versions teach nothing until they are settled, so one who works alone gets no more."""
_WHY: Final = "Two people annotate this apart, without suggestions, to measure agreement."


def wanted(db: Connection, task: StoredTask, note: Document, author: str, config: Settings) -> bool:
    """Whether a task that a queue deals should be one of two."""
    if task.double:
        return True
    asked = task.question
    begun = any(r.start < asked.end and asked.start < r.end for r in note.reviewed)
    if begun or task.requested or asked.queue in ("pair", "mistake") or users.count(db) < 2:
        return False
    done, alone = doubles.done_by(db, author)
    if alone >= max(config.calibration, _MOST_ALONE):
        return False
    draw = zlib.crc32(f"{config.seed} {note.id} {asked.start}".encode()) / 2**32
    return done < config.calibration or draw < config.double_share


def begin(db: Connection, task: StoredTask, author: str, config: Settings) -> dict[str, object]:
    """The columns that make a task a version. Its own reason might say what the model expects."""
    first = doubles.done_by(db, author)[0] < config.calibration
    return {
        "double": task.double or doubles.add(db, calibration=first),
        "reason": f"Calibration. {_WHY}" if first else _WHY,
    }


def second_versions(db: Connection, queue: Queue, author: str) -> list[StoredTask]:
    """New tasks for the texts that one other person has taken."""
    return [
        StoredTask(0, replace(other.question, queue=queue), double=other.double)
        for other in doubles.wanting(db, author)
        if queue in ("passage", "note", other.question.queue)
    ]


def version_of(db: Connection, task: StoredTask) -> Document:
    return items.unpack(notes.load(db, task.question.note).document, task.version)


def as_seen(db: Connection, task: StoredTask, author: str) -> Note:
    """The note that the task edits: the project's, or its author's own version.

    A reviewer may open a version that was put aside, to answer its flag or to finish it.
    """
    if not task.double or task.state == "closed":
        return notes.load(db, task.question.note)
    put_aside = task.state in ("skipped", "flagged") and users.may(db, author, "reviewer")
    if task.author != author and not put_aside:
        raise ForbiddenError("This is another person's version of a text that is annotated twice.")
    return Note(task.question.note, task.revision, version_of(db, task))


def check_not_compared(db: Connection, task: StoredTask) -> None:
    if task.double and (task.state == "closed" or doubles.state(db, task.double) != "open"):
        raise ChartmarkError(
            "The two versions of this text have been compared, so yours can no longer change. "
            "Once they are settled, correct it in the whole note."
        )


def save(db: Connection, task: StoredTask, new: Document, author: str) -> Note:
    revision, number = task.revision + 1, task.question.note
    tasks.update(db, task.number, version=items.pack(new), revision=revision)
    history.record(db, author, "save version", {"task": task.number}, note=number)
    return Note(number, revision, new)
