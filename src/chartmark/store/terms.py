"""The project's term lists."""

import json
from collections.abc import Iterable, Iterator, Mapping

from chartmark.store import settings
from chartmark.store.database import Connection


def replace(db: Connection, label: str, terms: Iterable[tuple[str, str | None]]) -> int:
    """Make these (term, code) pairs the label's list, and count its terms as `counts` does."""
    db.execute("DELETE FROM terms WHERE label = ?", (label,))
    rows = ((label, term, code) for term, code in dict.fromkeys(terms))
    db.executemany("INSERT INTO terms VALUES (?, ?, ?)", rows)
    return _count(db).get(label, 0)


def counts(db: Connection) -> dict[str, int]:
    """A term counts once, however often and in whatever case it is listed."""
    return dict(settings.load(db).term_counts)


def _count(db: Connection) -> dict[str, int]:
    query = "SELECT label, count(DISTINCT lower(term)) FROM terms GROUP BY label"
    settings.change(db, term_counts=dict(map(tuple, db.execute(query))))
    return counts(db)


def of(db: Connection, label: str) -> Iterator[tuple[str, str | None]]:
    return map(tuple, db.execute("SELECT term, code FROM terms WHERE label = ?", (label,)))


def sample(db: Connection, label: str, shares: Iterable[float]) -> list[str]:
    """The terms that stand at these shares of the way through the label's list."""
    low, high = (
        db.execute(f"SELECT {end}(rowid) FROM terms WHERE label = ?", (label,)).fetchone()[0]
        for end in ("min", "max")
    )
    query = "SELECT term FROM terms WHERE label = ? AND rowid >= ? ORDER BY rowid LIMIT 1"
    rows = () if low is None else (low + round(share * (high - low)) for share in shares)
    return [db.execute(query, (label, row)).fetchone()[0] for row in rows]


def rename(db: Connection, labels: Mapping[str, str]) -> None:
    db.execute(
        "UPDATE terms SET label = (SELECT value FROM json_each(?1) WHERE key = label)"
        " WHERE label IN (SELECT key FROM json_each(?1))",
        (json.dumps(dict(labels)),),
    )
    _count(db)
