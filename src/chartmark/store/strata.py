"""The test notes by stratum. Each stratum is drawn from in the notes' fixed random order."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Final

from chartmark.store.database import Connection

STRATA: Final = ("model-positive", "keyword-only", "rest")


def replace(db: Connection, strata: Mapping[int, str]) -> None:
    db.execute("DELETE FROM strata")
    db.executemany(
        "INSERT INTO strata SELECT ?2, lot, note FROM notes WHERE note = ?1", strata.items()
    )


def sizes(db: Connection) -> dict[str, int]:
    found = dict(map(tuple, db.execute("SELECT stratum, count(*) FROM strata GROUP BY stratum")))
    return {stratum: found[stratum] for stratum in STRATA if stratum in found}


def first(db: Connection, stratum: str, count: int, labels: Sequence[str]) -> list[sqlite3.Row]:
    """`note`, `revision`, `complete`, and whether it was `asked` about for these labels."""
    return db.execute(
        "SELECT note, revision, complete, EXISTS (SELECT 1 FROM tasks WHERE note = strata.note"
        " AND labels = ?) AS asked FROM strata CROSS JOIN notes USING (note) WHERE stratum = ?"
        " ORDER BY strata.lot LIMIT ?",
        (json.dumps(list(labels)), stratum, count),
    ).fetchall()


def handpicked(db: Connection) -> set[int]:
    """The notes that were asked about for their stratum, and that the random draw has not met."""
    rows = db.execute(
        "SELECT note FROM tasks JOIN notes USING (note) WHERE labels NOTNULL"
        " AND lot > (SELECT lot FROM effort WHERE split = 'test')"
    )
    return {number for (number,) in rows}
