"""The record of a run, which lets it go on after an interruption and be updated later."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Final

from chartmark.core import ChartmarkError
from chartmark.extraction.batches import Outcome

# The exclusive lock keeps a second run out, and the system lifts it when a process dies.
_SETUP: Final = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS pieces (id TEXT UNIQUE, digest BLOB, piece BLOB);
CREATE TABLE IF NOT EXISTS listed (place INTEGER PRIMARY KEY, id TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS failures (id TEXT, reason TEXT);
COMMIT;
"""


class NoteJournal:
    """Each finished note's piece, and the list of ids that gives the output its order.

    The list begins with the notes of an earlier result, which stay. Each run lists the rest anew.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self.needed = True

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def record(self, **facts: object) -> None:
        """Save the facts, together with every change since the last commit."""
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self._db.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
        self._db.commit()

    def clear(self) -> None:
        for table in ("facts", "pieces", "listed"):
            self._db.execute(f"DELETE FROM {table}")

    def relist(self) -> None:
        self._db.execute("DELETE FROM listed WHERE place > ?", (self.fact("kept") or 0,))

    def forget_failures(self) -> None:
        self._db.execute("DELETE FROM failures")

    def enlist(self, id_: str) -> bytes | None:
        """Give the note a place in the output, and return the digest of its piece if it has one."""
        self._db.execute("INSERT OR IGNORE INTO listed (id) VALUES (?)", (id_,))
        row = self._db.execute("SELECT digest FROM pieces WHERE id = ?", (id_,)).fetchone()
        return row[0] if row else None

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            if isinstance(outcome.piece, str):
                self.fail(outcome.id, outcome.piece)
            else:
                self._db.execute("REPLACE INTO pieces VALUES (?, ?, ?)", outcome)

    def fail(self, id_: str | None, reason: str) -> None:
        """Record a failure, dropping any piece made from an older version of the note."""
        self._db.execute("INSERT INTO failures VALUES (?, ?)", (id_, reason))
        self._db.execute("DELETE FROM pieces WHERE id = ?", (id_,))

    def erase(self, ids: list[str]) -> None:
        """Take notes out, so that no byte of them is left."""
        for table in ("pieces", "listed"):
            self._db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids, strict=True))
        if ids:
            self.record(kept=self._db.execute("SELECT max(place) FROM listed").fetchone()[0])
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def failures(self) -> Iterator[str]:
        """Those in reading and then the others, each in the order of the source."""
        query = "SELECT id, reason FROM failures LEFT JOIN listed USING (id)"
        for id_, reason in self._db.execute(f"{query} ORDER BY place, failures.rowid"):
            yield reason if id_ is None else f"Note {id_!r} failed: {reason}"

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        # CROSS JOIN fixes the outer table, so that nothing is sorted in a temporary file.
        query = "SELECT id, piece FROM listed CROSS JOIN pieces USING (id) ORDER BY place"
        return self._db.execute(query)

    def keep(self, **facts: object) -> None:
        """Make the notes listed so far stay, whatever a later source holds."""
        self._db.execute("DELETE FROM pieces WHERE id NOT IN (SELECT id FROM listed)")
        self.record(kept=self._db.execute("SELECT max(place) FROM listed").fetchone()[0], **facts)

    def worthless(self) -> bool:
        self._db.rollback()
        empty = not self._db.execute("SELECT 1 FROM pieces").fetchone()
        return not self.needed or (empty and not self.fact("state"))


@contextmanager
def open_journal(out: Path) -> Iterator[NoteJournal]:
    """Lock the destination's journal. It is removed afterwards unless it holds needed work."""
    path, remove = out.with_name(f"{out.name}.chartmark-journal"), False
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # Opening and closing it would lift a lock that this process holds.
        path.touch(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SETUP)
            journal = NoteJournal(database)
            try:
                yield journal
            finally:
                remove = journal.worthless()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise ChartmarkError(f"Another run is writing {out}. Wait for it to end.") from None
        remedy = "Free disk space and run the same command, or delete the file to start afresh"
        raise ChartmarkError(f"Cannot use {path}: {error}. {remedy}.") from None
    finally:
        if remove:
            path.unlink(missing_ok=True)
