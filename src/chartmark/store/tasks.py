"""The queues: what is waiting to be asked, what is open, and how each task ended."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

from chartmark.core import EntityKey
from chartmark.store.database import Connection
from chartmark.store.items import as_key
from chartmark.store.notes import NotFoundError

State = Literal["waiting", "open", "confirmed", "skipped", "flagged"]

_ASKED = "unit = ? AND state != 'waiting' AND (state != 'confirmed' OR finished > ?)"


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


@dataclass(frozen=True, slots=True)
class StoredTask:
    number: int
    question: Question
    state: State
    offered: str | None
    pending: str | None
    comment: str
    requested: bool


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
    )
    return StoredTask(
        row["task"],
        question,
        row["state"],
        row["offered"],
        row["pending"],
        row["comment"],
        bool(row["requested"]),
    )


def _first(db: Connection, where: str, *values: object) -> StoredTask | None:
    row = db.execute(f"SELECT * FROM tasks WHERE {where} LIMIT 1", values).fetchone()
    return _task(row) if row else None


def load(db: Connection, number: int) -> StoredTask:
    if not (task := _first(db, "task = ?", number)):
        raise NotFoundError(f"The project has no task {number}.")
    return task


def add(db: Connection, question: Question, *, requested: bool = False) -> int:
    q = question
    cursor = db.execute(
        "INSERT INTO tasks (unit, note, start, end, pair, fingerprint, reason, requested, state)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'waiting')",
        (
            *(q.unit, q.note, q.start, q.end, q.pair and json.dumps(q.pair)),
            *(q.fingerprint, q.reason, requested),
        ),
    )
    return cast(int, cursor.lastrowid)


def replace_waiting(db: Connection, unit: str, questions: Iterable[Question]) -> None:
    """Put a strategy's new picks in place of its old ones."""
    db.execute("DELETE FROM tasks WHERE state = 'waiting' AND unit = ? AND NOT requested", (unit,))
    for question in questions:
        add(db, question)


def next_waiting(db: Connection, unit: str) -> StoredTask | None:
    return _first(db, "state = 'waiting' AND unit = ? ORDER BY requested DESC, task", unit)


def left_open(db: Connection, unit: str, author: str) -> StoredTask | None:
    return _first(db, "state = 'open' AND unit = ? AND author = ? ORDER BY task DESC", unit, author)


def whole_note(db: Connection, note: int) -> StoredTask | None:
    return _first(db, "note = ? AND unit = 'note' ORDER BY task DESC", note)


def was_asked(db: Connection, question: Question, since: int = 0) -> bool:
    """Whether the same words are open, put aside, or were confirmed after the event `since`."""
    where = f"fingerprint = ? AND {_ASKED}"
    return _first(db, where, question.fingerprint, question.unit, since) is not None


def asked(db: Connection, unit: str, since: int) -> set[int]:
    """The fingerprints of all such questions."""
    return {
        key for (key,) in db.execute(f"SELECT fingerprint FROM tasks WHERE {_ASKED}", (unit, since))
    }


def exists(db: Connection, number: int) -> bool:
    return _first(db, "task = ?", number) is not None


def is_requested(db: Connection, question: Question) -> bool:
    where = "fingerprint = ? AND unit = ? AND requested AND state = 'waiting'"
    return _first(db, where, question.fingerprint, question.unit) is not None


def update(db: Connection, number: int, *, add_seconds: float = 0, **columns: object) -> None:
    assignments = "".join(f", {name} = :{name}" for name in columns)
    db.execute(
        f"UPDATE tasks SET seconds = seconds + :more{assignments} WHERE task = :task",
        {"more": add_seconds, "task": number, **columns},
    )


def remove(db: Connection, number: int) -> None:
    db.execute("DELETE FROM tasks WHERE task = ?", (number,))


def any_asked(db: Connection, unit: str) -> bool:
    """Whether anybody has used this queue."""
    where = "state IN ('open', 'confirmed', 'skipped', 'flagged') AND unit = ?"
    return _first(db, where, unit) is not None


def set_aside(db: Connection) -> int:
    query = "SELECT count(*) FROM tasks WHERE state IN ('open', 'skipped', 'flagged')"
    return int(db.execute(query).fetchone()[0])


def with_suggestions(db: Connection) -> list[StoredTask]:
    query = "SELECT * FROM tasks WHERE state IN ('open', 'skipped', 'flagged')"
    return [_task(row) for row in db.execute(query)]


def rename_pairs(db: Connection, labels: Mapping[str, str]) -> None:
    for number, pair in db.execute("SELECT task, pair FROM tasks WHERE pair NOTNULL").fetchall():
        keys = [(fragments, labels.get(label, label)) for fragments, label in json.loads(pair)]
        update(db, number, pair=json.dumps(keys))


def finished(
    db: Connection, author: str | None, states: list[str], limit: int
) -> list[dict[str, Any]]:
    """The latest tasks that ended in one of these states, newest first."""
    rows = db.execute(
        "SELECT task, unit, state, comment, id AS note FROM tasks JOIN notes USING (note)"
        " WHERE state IN (SELECT value FROM json_each(?1)) AND (?2 IS NULL OR author = ?2)"
        " ORDER BY finished DESC LIMIT ?3",
        (json.dumps(states), author, limit),
    )
    return [dict(row) for row in rows]
