"""Results that were worked out from the project, each kept as JSON under a name."""

from typing import Literal

from chartmark.store.database import Connection

Name = Literal["scores", "validation errors", "test errors", "stopping", "checkpoints"]


def keep(db: Connection, name: Name, body: str) -> None:
    db.execute("REPLACE INTO findings VALUES (?, ?)", (name, body))


def load(db: Connection, name: Name) -> str | None:
    row = db.execute("SELECT body FROM findings WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else None


def forget(db: Connection) -> None:
    db.execute("DELETE FROM findings")
