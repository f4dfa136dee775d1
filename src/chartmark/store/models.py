"""Versions of the project's model. A new one replaces the last in a single transaction."""

from typing import Any, Literal, NamedTuple

from chartmark.store.database import Connection

Origin = Literal["trained", "given"]


class Version(NamedTuple):
    number: int
    event: int


def add(
    db: Connection,
    archive: bytes,
    version: str,
    origin: Origin,
    *,
    event: int = 0,
    words: int = 0,
    seconds: float = 0,
) -> None:
    forget(db, origin)
    number = db.execute(
        "INSERT INTO models (version, origin, event, words, seconds) VALUES (?, ?, ?, ?, ?)",
        (version, origin, event, words, seconds),
    ).lastrowid
    db.execute("INSERT INTO model_files VALUES (?, ?)", (number, archive))


def forget(db: Connection, origin: Origin) -> None:
    if old := latest(db, origin):
        db.execute("DELETE FROM model_files WHERE model = ?", (old.number,))


def latest(db: Connection, origin: Origin) -> Version | None:
    row = db.execute(
        "SELECT model, event FROM model_files CROSS JOIN models USING (model) WHERE origin = ?",
        (origin,),
    ).fetchone()
    return Version(*row) if row else None


def archive(db: Connection, number: int) -> bytes:
    return bytes(
        db.execute("SELECT archive FROM model_files WHERE model = ?", (number,)).fetchone()[0]
    )


def versions(db: Connection, limit: int) -> list[dict[str, Any]]:
    """The latest versions, newest first."""
    rows = db.execute(
        "SELECT model, time, version, origin, words, seconds FROM models"
        " ORDER BY model DESC LIMIT ?",
        (limit,),
    )
    return [dict(row) for row in rows]
