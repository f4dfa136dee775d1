"""Totals over the whole project."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chartmark.core import SPLITS
from chartmark.store.database import Connection
from chartmark.store.states import TASK_STATES

_AIDED = "state = 'confirmed' AND NOT blind"


@dataclass(frozen=True, slots=True)
class Acceptance:
    """Some consecutive confirmed tasks, and what became of their suggestions."""

    tasks: int
    suggested: int
    accepted: int
    """Suggestions confirmed unchanged."""
    added: int
    """Corrections that added an annotation or changed one."""
    seconds: float


def of_notes(db: Connection) -> dict[str, Any]:
    totals = db.execute(
        "SELECT count(*) AS notes, total(words) AS words, total(complete) AS complete_notes,"
        " total(confirmed_words) AS confirmed_words, (SELECT count(*) FROM patients) AS patients"
        " FROM notes"
    ).fetchone()
    splits = dict(map(tuple, db.execute("SELECT split, count(*) FROM notes GROUP BY split")))
    counts = {name: int(value) for name, value in dict(totals).items()}
    return {**counts, "splits": {split: splits.get(split, 0) for split in SPLITS}}


def of_tasks(db: Connection) -> dict[str, Any]:
    rows = db.execute("SELECT state, count(*), total(seconds) FROM tasks GROUP BY state").fetchall()
    counts = dict[str, int].fromkeys(TASK_STATES, 0)
    return {
        "tasks": counts | {state: count for state, count, _ in rows},
        "active_seconds": round(sum(seconds for _, _, seconds in rows), 1),
    }


def acceptance(db: Connection, groups: int) -> list[Acceptance]:
    count = db.execute(f"SELECT count(*) FROM tasks WHERE {_AIDED}").fetchone()[0]
    rows = db.execute(
        "SELECT count(*), sum(suggested), sum(accepted), sum(added), total(seconds) FROM ("
        " SELECT suggested, accepted, added, seconds, ntile(?) OVER (ORDER BY finished) AS part"
        f" FROM tasks WHERE {_AIDED}) GROUP BY part ORDER BY part",
        (min(groups, max(1, count // 5)),),
    )
    return [Acceptance(*row) for row in rows]


def of_people(db: Connection) -> list[dict[str, Any]]:
    """`name`, confirmed `tasks` and active `seconds` of each person who has opened a task."""
    rows = db.execute(
        "SELECT author AS name, sum(state IN ('awaiting', 'confirmed')) AS tasks,"
        " total(seconds) AS seconds FROM tasks WHERE author NOTNULL"
        " GROUP BY author ORDER BY seconds DESC, author"
    )
    return [dict(row) for row in rows]


def of_splits(db: Connection, splits: Sequence[str] = SPLITS) -> dict[str, dict[str, int]]:
    """`notes`, `patients`, `words`, `confirmed_words`, `complete` and `withheld` in each split."""
    rows = db.execute(
        "SELECT split, count(*) AS notes, count(DISTINCT patient) AS patients, sum(words) AS words,"
        " sum(confirmed_words) AS confirmed_words, sum(complete) AS complete,"
        " sum(withheld) AS withheld FROM notes"
        " WHERE split IN (SELECT value FROM json_each(?)) GROUP BY split",
        (json.dumps(splits),),
    )
    found = {row["split"]: {key: row[key] for key in row.keys()[1:]} for row in rows}
    return {split: found[split] for split in SPLITS if split in found}
