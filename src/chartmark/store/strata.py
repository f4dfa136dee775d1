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


def drop_others(db: Connection) -> None:
    """Leave out the notes that are no longer test notes."""
    db.execute("DELETE FROM strata WHERE note IN (SELECT note FROM notes WHERE split != 'test')")


def first(
    db: Connection, stratum: str, count: int, labels: Sequence[str], since: int = 0
) -> list[sqlite3.Row]:
    """`note`, `complete`, and whether it was `asked` about for these labels, or waits for
    a second person.

    An answer counts only if it was given after the event `since`.
    """
    return db.execute(
        "SELECT note, complete, EXISTS (SELECT 1 FROM tasks WHERE note = strata.note AND"
        " iif(state IN ('confirmed', 'closed'), labels = ?1 AND finished > ?2, labels = ?1"
        " OR state = 'awaiting')) AS asked FROM strata CROSS JOIN notes USING (note)"
        " WHERE stratum = ?3 ORDER BY strata.lot LIMIT ?4",
        (json.dumps(list(labels)), since, stratum, count),
    ).fetchall()


def handpicked(db: Connection) -> set[int]:
    """The notes that were asked about for their stratum, and not reviewed in the random draw."""
    rows = db.execute(
        "SELECT note FROM tasks AS own JOIN notes USING (note) WHERE labels NOTNULL AND NOT ("
        " lot <= (SELECT lot FROM effort WHERE split = 'test') AND (complete OR EXISTS (SELECT 1"
        " FROM tasks WHERE note = own.note AND labels ISNULL AND +state = 'confirmed')))"
    )
    return {number for (number,) in rows}
