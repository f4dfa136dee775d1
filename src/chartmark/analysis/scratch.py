"""Keeping on disk what grows with the number of notes."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from chartmark.analysis.layout import Survey
from chartmark.analysis.mentions import Piece, unpack
from chartmark.core import ChartmarkError
from chartmark.runtime.temporary import private_folder

_IN_MEMORY = 20_000
# The indexes exist from the start, since a later sort would spill to the system's temp folder.
_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE pieces (patient, date, packed);
CREATE INDEX by_patient ON pieces (patient, date);
CREATE TABLE origins (key PRIMARY KEY, note) WITHOUT ROWID;
CREATE TABLE unmatched (key, label, term, mentions, PRIMARY KEY (key, label)) WITHOUT ROWID;
CREATE INDEX by_count ON unmatched (mentions DESC, key, label);
"""


@contextmanager
def spill(beside: Path) -> Iterator["Spill"]:
    with (
        private_folder(beside.parent) as folder,
        closing(sqlite3.connect(folder / "spill.db")) as database,
    ):
        try:
            database.executescript(_TABLES)
            yield Spill(database)
        except sqlite3.OperationalError as error:
            raise ChartmarkError(f"Cannot write the tables: {error}.") from error


class Spill:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._origins: dict[str, str] = {}
        self._origins_spilled = False
        self._unmatched: Counter[tuple[str, str, str]] = Counter()

    def keep(self, pieces: Iterable[bytes]) -> Survey:
        survey = Survey()
        for packed in pieces:
            survey.add(piece := unpack(packed))
            # Undated notes go last. Those of no patient have no history, and keep their order.
            place = (piece.patient, piece.date or "~") if piece.patient else ("", "")
            self._database.execute("INSERT INTO pieces VALUES (?, ?, ?)", (*place, packed))
        return survey

    def by_patient(self) -> Iterator[Piece]:
        rows = self._database.execute("SELECT packed FROM pieces ORDER BY patient, date, rowid")
        return (unpack(packed) for (packed,) in rows)

    def origin(self, key: str, note: str) -> str:
        """The first note given for this key since `forget_origins`."""
        if key in self._origins or len(self._origins) < _IN_MEMORY:
            return self._origins.setdefault(key, note)
        self._origins_spilled = True
        self._database.execute("INSERT OR IGNORE INTO origins VALUES (?, ?)", (key, note))
        found = self._database.execute("SELECT note FROM origins WHERE key = ?", (key,))
        return str(found.fetchone()[0])

    def forget_origins(self) -> None:
        self._origins.clear()
        if self._origins_spilled:
            self._database.execute("DELETE FROM origins")
            self._origins_spilled = False

    def count_unmatched(self, key: str, label: str, term: str) -> None:
        self._unmatched[key, label, term] += 1
        if len(self._unmatched) >= _IN_MEMORY:
            self._flush_unmatched()

    def unmatched(self) -> Iterator[tuple[str, str, int]]:
        """Each term with its label and its number of mentions, commonest first."""
        self._flush_unmatched()
        return self._database.execute(
            "SELECT term, label, mentions FROM unmatched ORDER BY mentions DESC, key, label"
        )

    def _flush_unmatched(self) -> None:
        self._database.executemany(
            "INSERT INTO unmatched VALUES (?, ?, ?, ?) ON CONFLICT (key, label) "
            "DO UPDATE SET mentions = mentions + excluded.mentions",
            [(*key, count) for key, count in self._unmatched.items()],
        )
        self._unmatched.clear()
