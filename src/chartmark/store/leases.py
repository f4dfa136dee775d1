"""Who has which note. An edit sends a note's whole markup, so one person has it at a time."""

import time
from typing import Final

from chartmark.store import tasks
from chartmark.store.database import Connection
from chartmark.store.tasks import Queue, StoredTask

MINUTES: Final = 30
"""A task that is neither opened nor saved for this long goes to somebody else."""


def until() -> float:
    return time.time() + 60 * MINUTES


def is_fresh(task: StoredTask, author: str) -> bool:
    """Whether the person's lease has so long to run that it is not worth a write to renew."""
    return task.author == author and task.leased > until() - 60


def holder(db: Connection, note: int, besides: str, double: int | None = None) -> str | None:
    """Somebody else who has an open task in the note, other than a version of this double."""
    row = db.execute(
        "SELECT author FROM tasks INDEXED BY tasks_by_note WHERE note = ? AND state = 'open'"
        " AND leased > ? AND author != ? AND NOT coalesce(double = ?, 0)",
        (note, time.time(), besides, double),
    ).fetchone()
    return str(row[0]) if row else None


def lapsed(db: Connection, queue: Queue) -> list[StoredTask]:
    condition = "state = 'open' AND queue = ? AND leased <= ? AND double ISNULL ORDER BY task"
    return tasks.where(db, condition, queue, time.time())


def release(db: Connection, author: str) -> None:
    db.execute("UPDATE tasks SET leased = 0 WHERE state = 'open' AND author = ?", (author,))


def people(db: Connection) -> int:
    """How many are at work."""
    query = "SELECT count(DISTINCT author) FROM tasks WHERE state = 'open' AND leased > ?"
    return int(db.execute(query, (time.time(),)).fetchone()[0])
