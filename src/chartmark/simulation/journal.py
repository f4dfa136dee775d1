"""The steps that a simulation has finished, so that an interrupted one can go on."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from pydantic import TypeAdapter

from chartmark.active.checkpoints import Trail
from chartmark.core import ChartmarkError, EntityKey
from chartmark.simulation.steps import Step

Pick = tuple[str, int, int, tuple[EntityKey, EntityKey] | None]
"""A task's note, start, end and pair. It holds none of the note's words."""


@dataclass(frozen=True)
class Entry:
    step: Step
    picks: Sequence[Pick] = ()
    luck: dict[str, Any] | None = None
    """The state of the learner's random numbers after the step."""
    trail: Trail | None = None
    """That of the rule to stop. The journal keeps only a run's latest."""


_ENTRY: Final = TypeAdapter(Entry)


@dataclass(frozen=True)
class StepJournal:
    """One SQLite file, which every worker writes. A run's key covers all that decides its steps."""

    path: Path

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as db, db:
                db.execute(
                    "CREATE TABLE IF NOT EXISTS steps (run, step, entry, PRIMARY KEY (run, step))"
                )
                db.execute("CREATE TABLE IF NOT EXISTS trails (run PRIMARY KEY, trail)")
                yield db
        except sqlite3.DatabaseError as error:
            raise ChartmarkError(
                f"Cannot use {self.path}: {error}. Delete it to start afresh."
            ) from None

    def entries(self, run: str) -> list[Entry]:
        with self._open() as db:
            rows = db.execute("SELECT entry FROM steps WHERE run = ? ORDER BY step", (run,))
            return [_ENTRY.validate_python(json.loads(entry)) for (entry,) in rows]

    def add(self, run: str, entry: Entry) -> None:
        row = run, entry.step.step, json.dumps(_ENTRY.dump_python(entry, exclude={"trail"}))
        with self._open() as db:
            db.execute("REPLACE INTO steps VALUES (?, ?, ?)", row)
            if entry.trail:
                db.execute("REPLACE INTO trails VALUES (?, ?)", (run, entry.trail.to_json()))

    def trail(self, run: str) -> Trail | None:
        with self._open() as db:
            row = db.execute("SELECT trail FROM trails WHERE run = ?", (run,)).fetchone()
        return Trail.from_json(row[0]) if row else None

    def counts(self) -> dict[str, int]:
        """The steps that each run has finished."""
        with self._open() as db:
            return dict(db.execute("SELECT run, count(*) FROM steps GROUP BY run").fetchall())
