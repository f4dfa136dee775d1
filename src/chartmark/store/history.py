"""Who did what, in order. Rows are only ever added, but for those of an erased note."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Final, cast

from chartmark.core import LAYERS
from chartmark.core.renaming import Renames
from chartmark.store.database import Connection

SCORED: Final = "score test notes"
LOOKED: Final = "look at test errors"
"""The actions that a study report counts."""
GIVEN: Final = "give model"
KEPT: Final = "keep final model"
WITHHELD: Final = "withhold"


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


def notes_changed_since(db: Connection, event: int, besides: Sequence[str]) -> set[int]:
    """The notes that have an event after this one, of any other action than those given."""
    rows = db.execute(
        "SELECT DISTINCT note FROM history WHERE event > ? AND note NOTNULL"
        " AND action NOT IN (SELECT value FROM json_each(?))",
        (event, json.dumps(besides)),
    )
    return {note for (note,) in rows}


def renames_since(db: Connection, event: int) -> Renames:
    """What the names of that time have become."""
    query = "SELECT detail FROM history WHERE event > ? AND action = 'change labels' ORDER BY event"
    renames = Renames()
    for (detail,) in db.execute(query, (event,)):
        change = json.loads(detail)
        renames = renames.then(Renames(*(change.get(layer, {}) for layer in LAYERS)))
    return renames


def occurrences(db: Connection, action: str) -> list[int]:
    query = "SELECT event FROM history WHERE action = ? ORDER BY event"
    return [event for (event,) in db.execute(query, (action,))]


def notes_with(db: Connection, action: str) -> int:
    query = "SELECT count(DISTINCT note) FROM history WHERE action = ?"
    return int(db.execute(query, (action,)).fetchone()[0])


def notes_revised_since(db: Connection, split: str, event: int) -> int:
    """A split's notes that had been annotated before an event, and were edited after it."""
    query = (
        "SELECT count(*) FROM notes INDEXED BY notes_worked_on WHERE split = ?1 AND revision > 0"
        " AND (SELECT min(event) < ?2 AND ?2 < max(event) FROM history"
        " WHERE note = notes.note AND action != 'rename')"
    )
    return int(db.execute(query, (split, event)).fetchone()[0])


def events(
    db: Connection,
    author: str = "",
    action: str = "",
    note: str = "",
    before: int | None = None,
) -> Iterator[sqlite3.Row]:
    """`event`, `time`, `author`, `action`, `note` and `detail`: newest first if `before` one."""
    tests = {
        "author = ?": author,
        "action = ?": action,
        "history.note = (SELECT note FROM notes WHERE id = ?)": note,
        "event < ?": before,
    }
    wanted = {test: value for test, value in tests.items() if value}
    yield from db.execute(
        "SELECT event, time, author, action, id AS note, detail FROM history"
        f" LEFT JOIN notes USING (note) WHERE {' AND '.join(wanted) or 'TRUE'}"
        f" ORDER BY event {'DESC' if before else ''}",
        tuple(wanted.values()),
    )


def distinct(db: Connection, column: str) -> list[str]:
    return [value for (value,) in db.execute(f"SELECT DISTINCT {column} FROM history ORDER BY 1")]
