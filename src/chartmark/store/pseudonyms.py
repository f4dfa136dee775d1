"""Patients whom a project holds under several ids."""

from typing import cast

from chartmark.core import SPLITS, Split
from chartmark.core.pseudonyms import Pseudonyms
from chartmark.store import notes
from chartmark.store.database import Connection


def stored(db: Connection) -> Pseudonyms:
    found = Pseudonyms()
    for row in db.execute("SELECT kin, wording, words FROM notes WHERE kin NOTNULL"):
        found.add(*row)
    return found


def exposed(db: Connection) -> list[tuple[int, Split]]:
    """The `kin` and split of notes in use whose patient has another id in a more guarded split."""
    found = []
    query = "SELECT split, min(withheld) FROM notes WHERE kin = ? GROUP BY split"
    for ids in set(stored(db).people().values()):
        rows = [(key, *row) for key in ids for row in db.execute(query, (key,))]
        guarded = max((split for _, split, _ in rows), key=SPLITS.index)
        found += [
            (key, cast(Split, x)) for key, x, withheld in rows if x != guarded and not withheld
        ]
    return found


def withhold_exposed(db: Connection) -> None:
    for key, split in exposed(db):
        notes.withhold(db, "kin = ?", key, split)
