"""What each import added, so that the latest can be undone."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, cast

from chartmark.store import history
from chartmark.store.database import Connection

Part = Literal["note", "annotations", "suggestions"]


class StoredImport(NamedTuple):
    number: int
    time: str
    event: int
    settings: dict[str, tuple[Any, Any]]
    """Each one that it changed, as it was before and after."""


def begin(db: Connection, changed: Mapping[str, tuple[Any, Any]]) -> int:
    insert = "INSERT INTO imports (event, settings) VALUES (?, ?)"
    return cast(int, db.execute(insert, (history.last_event(db), json.dumps(changed))).lastrowid)


def add(db: Connection, number: int, part: Part, note: int) -> None:
    db.execute("INSERT OR IGNORE INTO imported VALUES (?, ?, ?)", (number, part, note))


def latest(db: Connection) -> StoredImport | None:
    """The last one of which anything is left."""
    row = db.execute(
        "SELECT * FROM imports WHERE EXISTS (SELECT 1 FROM imported CROSS JOIN notes USING (note)"
        " WHERE import = imports.import) ORDER BY import DESC"
    ).fetchone()
    return StoredImport(row[0], row[1], row[2], json.loads(row[3])) if row else None


def notes_of(db: Connection, number: int, part: Part) -> list[int]:
    query = "SELECT note FROM imported CROSS JOIN notes USING (note) WHERE import = ? AND part = ?"
    return [note for (note,) in db.execute(query, (number, part))]


def remove(db: Connection, number: int) -> None:
    db.execute("DELETE FROM imports WHERE import = ?", (number,))
