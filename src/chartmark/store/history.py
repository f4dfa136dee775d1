"""Who did what, in order. Rows are only ever added."""

import json
from typing import cast

from chartmark.store.database import Connection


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
