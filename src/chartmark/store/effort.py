"""How much of each split the queues have handed out."""

from chartmark.core import Split
from chartmark.store.database import Connection


def words(db: Connection) -> dict[Split, int]:
    return dict(map(tuple, db.execute("SELECT split, words FROM effort")))


def add(db: Connection, note: int, count: int, *, drawn: bool) -> None:
    """`drawn` says that the note was the next of its split in their random order."""
    db.execute(
        "UPDATE effort SET words = effort.words + ?, lot = max(effort.lot, iif(?, notes.lot, -1))"
        " FROM notes WHERE note = ? AND notes.split = effort.split",
        (count, drawn, note),
    )
