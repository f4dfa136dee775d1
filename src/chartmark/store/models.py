"""The models that a project keeps: at most one of each kind, as a zip in parts."""

import json
import time
from typing import IO, Any, Literal, NamedTuple, cast

from chartmark.core import ChartmarkError
from chartmark.store import history, settings
from chartmark.store.database import Connection, Store

Kind = Literal["live", "given", "final"]
PART_BYTES = 4_000_000
_KEPT = "FROM archives WHERE kind = ? AND state = 'kept'"
_DROPPED = "SELECT archive FROM archives WHERE state = 'dropped'"
_ADD_PART = "INSERT INTO archive_parts (archive, bytes) VALUES (?, ?)"


class StoredModel(NamedTuple):
    kind: Kind
    name: int | str
    """Its number or, for the final model, the time at which it was trained."""
    event: int
    """Its labels are those of the project after this event."""
    details: str


def kept(db: Connection, kind: Kind) -> StoredModel | None:
    if (row := db.execute(f"SELECT details {_KEPT}", (kind,)).fetchone()) is None:
        return None
    made = json.loads(row[0])
    return StoredModel(kind, made["time" if kind == "final" else "number"], made["event"], row[0])


def copy(db: Connection, kind: Kind, archive: IO[bytes]) -> None:
    query = (
        f"SELECT bytes FROM archive_parts WHERE archive = (SELECT archive {_KEPT}) ORDER BY part"
    )
    for (part,) in db.execute(query, (kind,)):
        archive.write(part)


def add_version(
    db: Connection,
    kind: Kind,
    archive: bytes,
    version: str,
    *,
    event: int = 0,
    words: int = 0,
    seconds: float = 0,
) -> None:
    """Replace the live or the given model, which is small, in the caller's transaction."""
    forget(db, kind)
    number = db.execute(
        "INSERT INTO models (version, origin, event, words, seconds) VALUES (?, ?, ?, ?, ?)",
        (version, "trained" if kind == "live" else kind, event, words, round(seconds, 2)),
    ).lastrowid
    details = json.dumps({"number": number, "event": event})
    db.execute(_ADD_PART, (_begin(db, kind, "kept", details), archive))


def versions(db: Connection, limit: int) -> list[dict[str, Any]]:
    """The latest live and given models, newest first."""
    rows = db.execute(
        "SELECT model, time, version, origin, words, seconds FROM models"
        " ORDER BY model DESC LIMIT ?",
        (limit,),
    )
    return [dict(row) for row in rows]


def keep_final(store: Store, archive: IO[bytes], details: str, author: str, erasures: int) -> None:
    """With a transaction for each part, so that no save waits. The old model stays until the last.

    `erasures` is the project's count of them when training began.
    """
    with store.writing() as db:
        settings.check_no_erasure(db, erasures)
        _drop_final(db, "writing")
        number = _begin(db, "final", "writing", details)
    while part := archive.read(PART_BYTES):
        with store.writing() as db:
            _check_writing(db, number)
            db.execute(_ADD_PART, (number, part))
        _give_way()
    with store.writing() as db:
        _check_writing(db, number)
        _drop_final(db, "kept")
        db.execute("UPDATE archives SET state = 'kept' WHERE archive = ?", (number,))
        history.record(db, author, history.KEPT, {"model": number})
    _free(store)


def remove_final(store: Store, author: str) -> None:
    with store.writing() as db:
        if _drop_final(db, "kept"):
            history.record(db, author, "remove final model", {})
    _free(store)


def abandon_final(store: Store) -> None:
    """Free what a process that was ended had written."""
    with store.writing() as db:
        _drop_final(db, "writing")
    _free(store)


def forget(db: Connection, kind: Kind, *, unfinished_only: bool = False) -> None:
    """Delete at once, in the caller's transaction."""
    going = "FROM archives WHERE kind = ? AND NOT (? AND state = 'kept')"
    for query in (f"FROM archive_parts WHERE archive IN (SELECT archive {going})", going):
        db.execute(f"DELETE {query}", (kind, unfinished_only))


def _begin(db: Connection, kind: Kind, state: str, details: str) -> int:
    insert = "INSERT INTO archives (kind, state, details) VALUES (?, ?, ?)"
    return cast(int, db.execute(insert, (kind, state, details)).lastrowid)


def _drop_final(db: Connection, state: str) -> int:
    change = "UPDATE archives SET state = 'dropped' WHERE kind = 'final' AND state = ?"
    return db.execute(change, (state,)).rowcount


def _check_writing(db: Connection, number: int) -> None:
    query = "SELECT 1 FROM archives WHERE archive = ? AND state = 'writing'"
    if not db.execute(query, (number,)).fetchone():
        raise ChartmarkError("Another chartmark trained a final model or erased notes meanwhile.")


def _free(store: Store) -> None:
    one = f"SELECT part FROM archive_parts WHERE archive IN ({_DROPPED})"
    while True:
        with store.writing() as db:
            if not db.execute(f"DELETE FROM archive_parts WHERE part = ({one})").rowcount:
                db.execute("DELETE FROM archives WHERE state = 'dropped'")
                return
        _give_way()


def _give_way() -> None:
    # SQLite has no queue of writers: one that waits only tries again now and then.
    time.sleep(0.02)
