"""The queues: what is waiting to be asked, what is open, and how each task ended."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from chartmark.core import EntityKey, Split
from chartmark.store import history
from chartmark.store.database import Connection
from chartmark.store.items import as_key
from chartmark.store.notes import NotFoundError
from chartmark.store.states import Event, TaskState, task_after

Queue = Literal["passage", "note", "pair", "test", "sample", "mistake"]

_ASKED = (
    "unit = ? AND state != 'waiting' AND (state NOT IN ('confirmed', 'closed') OR finished > ?)"
)


@dataclass(frozen=True, slots=True)
class Question:
    """What a task asks, and why."""

    unit: Literal["pair", "passage", "note"]
    note: int
    start: int
    end: int
    pair: tuple[EntityKey, EntityKey] | None
    fingerprint: int
    reason: str
    queue: Queue
    """The one that hands it out. That of passages has whole held-out notes too."""
    labels: tuple[str, ...] | None = None
    """Where only some are asked for."""


@dataclass(frozen=True, slots=True)
class StoredTask:
    number: int
    question: Question
    state: TaskState = "waiting"
    offered: str | None = None
    pending: str | None = None
    comment: str = ""
    requested: bool = False
    author: str | None = None
    blind: bool = False
    double: int | None = None
    version: str | None = None
    revision: int = 0
    leased: float = 0
    prior: str | None = None
    base: str | None = None


def _task(row: sqlite3.Row) -> StoredTask:
    keys = row["pair"] and [as_key(key) for key in json.loads(row["pair"])]
    question = Question(
        unit=row["unit"],
        note=row["note"],
        start=row["start"],
        end=row["end"],
        pair=(keys[0], keys[1]) if keys else None,
        fingerprint=row["fingerprint"],
        reason=row["reason"],
        queue=row["queue"],
        labels=row["labels"] and tuple(json.loads(row["labels"])),
    )
    return StoredTask(
        row["task"],
        question,
        row["state"],
        row["offered"],
        row["pending"],
        row["comment"],
        bool(row["requested"]),
        row["author"],
        bool(row["blind"]),
        row["double"],
        row["version"],
        row["revision"],
        row["leased"],
        row["prior"],
        row["base"],
    )


def where(db: Connection, condition: str, *values: object) -> list[StoredTask]:
    return list(map(_task, db.execute(f"SELECT * FROM tasks WHERE {condition}", values)))


def _first(db: Connection, condition: str, *values: object) -> StoredTask | None:
    return next(iter(where(db, f"{condition} LIMIT 1", *values)), None)


def load(db: Connection, number: int) -> StoredTask:
    if not (task := _first(db, "task = ?", number)):
        raise NotFoundError(f"The project has no task {number}.")
    return task


def add(db: Connection, question: Question) -> int:
    q = question
    cursor = db.execute(
        "INSERT INTO tasks (unit, note, start, end, pair, fingerprint, reason, requested, queue,"
        " labels, state) VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, 'waiting')",
        (
            *(q.unit, q.note, q.start, q.end, q.pair and json.dumps(q.pair)),
            *(q.fingerprint, q.reason, q.queue, q.labels and json.dumps(q.labels)),
        ),
    )
    return cast(int, cursor.lastrowid)


def replace_waiting(db: Connection, queue: Queue, questions: Iterable[Question]) -> None:
    """Put a strategy's new picks in place of its old ones."""
    db.execute(
        "DELETE FROM tasks WHERE state = 'waiting' AND queue = ? AND NOT requested", (queue,)
    )
    for question in questions:
        add(db, question)


def waiting(db: Connection, queue: Queue) -> Iterator[StoredTask]:
    query = (
        "SELECT * FROM tasks WHERE state = 'waiting' AND queue = ? ORDER BY requested DESC, task"
    )
    return map(_task, db.execute(query, (queue,)))


def count_unfinished(db: Connection, queue: Queue) -> int:
    query = "SELECT count(*) FROM tasks WHERE state IN ('waiting', 'open') AND queue = ?"
    return int(db.execute(query, (queue,)).fetchone()[0])


def left_open(db: Connection, queue: Queue, author: str) -> list[StoredTask]:
    return where(
        db, "state = 'open' AND queue = ? AND author = ? ORDER BY task DESC", queue, author
    )


def whole_note(db: Connection, note: int) -> StoredTask | None:
    condition = "note = ? AND unit = 'note' AND labels ISNULL AND double ISNULL ORDER BY task DESC"
    return _first(db, condition, note)


def was_asked(db: Connection, question: Question, since: int = 0) -> bool:
    """Whether the same words are open, put aside, or were confirmed after the event `since`."""
    condition = f"fingerprint = ? AND {_ASKED}"
    return _first(db, condition, question.fingerprint, question.unit, since) is not None


def asked(db: Connection, unit: str, since: int) -> set[int]:
    """The fingerprints of all such questions."""
    return {
        key for (key,) in db.execute(f"SELECT fingerprint FROM tasks WHERE {_ASKED}", (unit, since))
    }


def edits_since(db: Connection, event: int) -> list[dict[str, Any]]:
    query = "SELECT edits FROM tasks WHERE state = 'confirmed' AND finished > ? AND edits NOTNULL"
    return [json.loads(edits) for (edits,) in db.execute(query, (event,))]


def exists(db: Connection, number: int) -> bool:
    return _first(db, "task = ?", number) is not None


def in_line(db: Connection, question: Question) -> StoredTask | None:
    """The waiting or open task for this very passage, unless it is annotated twice."""
    condition = (
        "note = ? AND start = ? AND end = ? AND unit = 'passage' AND +queue = 'passage'"
        " AND +state IN ('waiting', 'open') AND double ISNULL ORDER BY requested DESC"
    )
    return _first(db, condition, question.note, question.start, question.end)


def of_note(db: Connection, note: int) -> list[StoredTask]:
    return where(db, "note = ? ORDER BY task", note)


def advance(
    db: Connection, task: StoredTask, event: Event, author: str, comment: str | None = None
) -> TaskState:
    """Move the task on by the table of transitions, and log any change of its state."""
    if (state := task_after(task.state, event)) != task.state:
        update(db, task.number, state=state)
        # Settling has an event of its own, and adds nothing to what the author checked.
        if event != "settle":
            detail = {"task": task.number, "comment": comment}
            action = "task confirmed" if event == "submit" else f"task {state}"
            logged = history.record(db, author, action, detail, note=task.question.note)
            update(db, task.number, finished=logged)
    return state


def update(db: Connection, number: int, *, add_seconds: float = 0, **columns: object) -> None:
    assignments = "".join(f", {name} = :{name}" for name in columns)
    db.execute(
        f"UPDATE tasks SET seconds = seconds + :more{assignments} WHERE task = :task",
        {"more": add_seconds, "task": number, **columns},
    )


def remove(db: Connection, number: int) -> None:
    db.execute("DELETE FROM tasks WHERE task = ?", (number,))


def any_asked(db: Connection, queue: Queue) -> bool:
    """Whether anybody has used this queue."""
    condition = "state IN ('open', 'confirmed', 'skipped', 'flagged', 'closed') AND queue = ?"
    return _first(db, condition, queue) is not None


def set_aside(db: Connection) -> int:
    query = "SELECT count(*) FROM tasks WHERE state IN ('open', 'skipped', 'flagged')"
    return int(db.execute(query).fetchone()[0])


def passed_over(db: Connection, split: str) -> int:
    """A split's notes that were skipped or flagged, and in which nothing is confirmed."""
    query = (
        "SELECT count(DISTINCT note) FROM tasks JOIN notes USING (note)"
        " WHERE state IN ('skipped', 'flagged') AND split = ? AND confirmed_words = 0"
    )
    return int(db.execute(query, (split,)).fetchone()[0])


def splits_of_notes_worked_on(db: Connection) -> dict[int, Split]:
    """By note. A task that only opened by itself is no work."""
    rows = db.execute(
        "SELECT DISTINCT note, split FROM tasks JOIN notes USING (note)"
        " WHERE state != 'waiting' AND (state != 'open' OR base NOTNULL OR version NOTNULL"
        " OR finished NOTNULL)"
    )
    return dict(map(tuple, rows))


def drop_of_notes(db: Connection, numbers: Iterable[int]) -> None:
    db.executemany("DELETE FROM tasks WHERE note = ?", zip(numbers, strict=True))


def forget_bases(db: Connection) -> None:
    db.execute("UPDATE tasks SET base = NULL WHERE base NOTNULL")


def hand_over(db: Connection, author: str, heir: str) -> int:
    return db.execute("UPDATE tasks SET author = ? WHERE author = ?", (heir, author)).rowcount


def rename_pairs(db: Connection, labels: Mapping[str, str]) -> None:
    for number, pair in db.execute("SELECT task, pair FROM tasks WHERE pair NOTNULL").fetchall():
        keys = [(fragments, labels.get(label, label)) for fragments, label in json.loads(pair)]
        update(db, number, pair=json.dumps(keys))


def rename_asked_labels(db: Connection, labels: Mapping[str, str]) -> None:
    for task in where(db, "labels NOTNULL"):
        names = sorted({labels.get(name, name) for name in task.question.labels or ()})
        update(db, task.number, labels=json.dumps(names))


def finished(
    db: Connection, author: str | None, states: Sequence[TaskState], limit: int
) -> list[dict[str, Any]]:
    """The latest tasks that ended in one of these states, newest first."""
    rows = db.execute(
        "SELECT task, unit, queue, state, comment, id AS note FROM tasks JOIN notes USING (note)"
        " WHERE state IN (SELECT value FROM json_each(?1)) AND (?2 IS NULL OR author = ?2)"
        " ORDER BY finished DESC LIMIT ?3",
        (json.dumps(states), author, limit),
    )
    return [dict(row) for row in rows]


def opening_words(db: Connection, number: int, length: int) -> str:
    query = (
        "SELECT substr(text, start + 1, min(end - start, ?)) FROM tasks JOIN texts USING (note)"
        " WHERE task = ?"
    )
    return str(db.execute(query, (length, number)).fetchone()[0])
