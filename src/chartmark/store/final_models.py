"""The model trained on request, as a zip in parts. The old one stays until a new one is whole."""

import time
from typing import IO, cast

from chartmark.core import ChartmarkError
from chartmark.store import history, settings
from chartmark.store.database import Connection, Store

PART_BYTES = 4_000_000


def details(db: Connection) -> str | None:
    row = db.execute("SELECT details FROM final_models WHERE state = 'kept'").fetchone()
    return cast(str, row[0]) if row else None


def keep(store: Store, archive: IO[bytes], described: str, author: str, erasures: int = 0) -> None:
    """`erasures` is the project's count of them when training began."""
    with store.writing() as db:
        settings.check_no_erasure(db, erasures)
        _drop(db, "writing")
        insert = "INSERT INTO final_models (state, details) VALUES ('writing', ?)"
        number = db.execute(insert, (described,)).lastrowid
    while part := archive.read(PART_BYTES):
        with store.writing() as db:
            _check_writing(db, number)
            db.execute("INSERT INTO final_parts (model, bytes) VALUES (?, ?)", (number, part))
        _give_way()
    with store.writing() as db:
        _check_writing(db, number)
        _drop(db, "kept")
        db.execute("UPDATE final_models SET state = 'kept' WHERE model = ?", (number,))
        history.record(db, author, history.KEPT, {"model": number})
    _free(store)


def copy(db: Connection, archive: IO[bytes]) -> None:
    for (part,) in db.execute(
        "SELECT bytes FROM final_parts"
        " WHERE model = (SELECT model FROM final_models WHERE state = 'kept') ORDER BY part"
    ):
        archive.write(part)


def remove(store: Store, author: str) -> None:
    with store.writing() as db:
        if _drop(db, "kept"):
            history.record(db, author, "remove final model", {})
    _free(store)


def abandon(store: Store) -> None:
    """Free what a process that was ended had written."""
    with store.writing() as db:
        _drop(db, "writing")
    _free(store)


def purge(db: Connection, *, unfinished_only: bool) -> None:
    """Delete at once, in the caller's transaction."""
    db.execute(
        "UPDATE final_models SET state = 'dropped' WHERE NOT (? AND state = 'kept')",
        (unfinished_only,),
    )
    dropped = "SELECT model FROM final_models WHERE state = 'dropped'"
    db.execute(f"DELETE FROM final_parts WHERE model IN ({dropped})")
    db.execute("DELETE FROM final_models WHERE state = 'dropped'")


def _drop(db: Connection, state: str) -> int:
    change = "UPDATE final_models SET state = 'dropped' WHERE state = ?"
    return db.execute(change, (state,)).rowcount


def _check_writing(db: Connection, number: int | None) -> None:
    query = "SELECT 1 FROM final_models WHERE model = ? AND state = 'writing'"
    if not db.execute(query, (number,)).fetchone():
        raise ChartmarkError("Another chartmark trained a final model or erased notes meanwhile.")


def _free(store: Store) -> None:
    while True:
        with store.writing() as db:
            if not db.execute(
                "DELETE FROM final_parts WHERE part = (SELECT part FROM final_parts"
                " JOIN final_models USING (model) WHERE state = 'dropped')"
            ).rowcount:
                db.execute("DELETE FROM final_models WHERE state = 'dropped'")
                return
        _give_way()


def _give_way() -> None:
    # SQLite has no queue of writers: one that waits only tries again now and then.
    time.sleep(0.02)
