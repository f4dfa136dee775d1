"""Who did what, in order. Rows are only ever added."""

import json
from typing import cast

from chartmark.store.database import Connection
from chartmark.store.settings import LAYERS


def record(
    db: Connection,
    author: str,
    action: str,
    detail: object,
    *,
    note: int | None = None,
    teaches: bool = False,
) -> int:
    """Add an event, and return its number."""
    cursor = db.execute(
        "INSERT INTO history (author, action, note, teaches, detail) VALUES (?, ?, ?, ?, ?)",
        (author, action, note, teaches, json.dumps(detail, ensure_ascii=False)),
    )
    return cast(int, cursor.lastrowid)


def last_lesson(db: Connection) -> int:
    """The latest event that a model should learn from, or 0."""
    return int(db.execute("SELECT max(event) FROM history WHERE teaches").fetchone()[0] or 0)


def last_event(db: Connection) -> int:
    return int(db.execute("SELECT max(event) FROM history").fetchone()[0] or 0)


def notes_taught_since(db: Connection, event: int) -> int:
    """The training notes whose confirmed work has changed after this event."""
    query = "SELECT count(DISTINCT note) FROM history WHERE teaches AND event > ?"
    return int(db.execute(query, (event,)).fetchone()[0])


def renamed_since(db: Connection, event: int) -> bool:
    """Whether a label was renamed or merged after this event."""
    query = "SELECT detail FROM history WHERE teaches AND event > ? AND action = 'change labels'"
    changes = (json.loads(detail) for (detail,) in db.execute(query, (event,)))
    return any(change.get(layer) for change in changes for layer in LAYERS)
