"""Rounds: stretches of work on the training notes, with running totals.

The totals are kept as the work is saved, so reading them never goes through the history.
"""

from dataclasses import astuple, dataclass
from typing import Final, Literal, cast

from chartmark.core import Document
from chartmark.store.database import Connection

Kind = Literal["annotated", "imported", "earlier"]

MINUTES: Final = 30
"""A round ends after this much active time, or a pause this long."""

_TIME: Final = "'%Y-%m-%dT%H:%M:%fZ'"


@dataclass(frozen=True, slots=True)
class Validation:
    """Strict micro F1 on validation notes, and how many notes and entities those were."""

    entity_f1: float
    relation_f1: float | None
    notes: int
    entities: int


@dataclass(frozen=True, slots=True)
class Totals:
    """What some consecutive rounds add up to."""

    first: int
    last: int
    began: str
    kinds: list[Kind]
    words: int
    entities: dict[str, int]
    """Those that still stand, by label."""
    corrections: dict[str, int] | None
    """`added`, `deleted` and `changed`. None with no confirmed task, or some from `earlier`."""
    expert_seconds: float
    training_seconds: float
    validation: Validation | None
    """Of the last of these rounds that was scored."""


def counts(note: Document) -> bool:
    """Whether work on this note belongs to a round."""
    return note.split == "train" and not note.synthetic


def credit(db: Connection, kind: Kind = "annotated", *, words: int = 0, seconds: float = 0) -> int:
    """Add work to the round in progress, or to a new one, and return its number."""
    going = db.execute(
        "SELECT round FROM rounds WHERE round = (SELECT max(round) FROM rounds) AND kind = ?"
        f" AND expert_seconds < ? AND ended > strftime({_TIME}, 'now', ?)",
        (kind, 60 * MINUTES, f"-{MINUTES} minutes"),
    ).fetchone()
    if going:
        number = int(going[0])
    else:
        number = cast(int, db.execute("INSERT INTO rounds (kind) VALUES (?)", (kind,)).lastrowid)
    db.execute(
        "UPDATE rounds SET words = words + ?, expert_seconds = expert_seconds + ?,"
        f" ended = strftime({_TIME}) WHERE round = ?",
        (words, seconds, number),
    )
    return number


def credit_task(db: Connection, task: int, seconds: float, *, confirmed: bool) -> None:
    """Time counts where it was spent, and corrections where the task was first confirmed."""
    query = "SELECT round IS NULL FROM tasks WHERE task = ?"
    first = confirmed and db.execute(query, (task,)).fetchone()[0]
    if first or seconds:
        number = credit(db, seconds=seconds)
        if first:
            db.execute("UPDATE tasks SET round = ? WHERE task = ?", (number, task))


def pace(db: Connection) -> tuple[float, float]:
    """Words and active seconds in the last few rounds of annotation."""
    words, seconds = db.execute(
        "SELECT total(words), total(expert_seconds) FROM (SELECT words, expert_seconds FROM rounds"
        " WHERE kind = 'annotated' ORDER BY round DESC LIMIT 4)"
    ).fetchone()
    return words, seconds


def latest(db: Connection) -> int:
    return int(db.execute("SELECT max(round) FROM rounds").fetchone()[0] or 0)


def add_training(db: Connection, number: int, seconds: float) -> None:
    query = "UPDATE rounds SET training_seconds = training_seconds + ? WHERE round = ?"
    db.execute(query, (seconds, number))


def set_validation(db: Connection, number: int, score: Validation) -> None:
    db.execute("REPLACE INTO round_scores VALUES (?, ?, ?, ?, ?)", (number, *astuple(score)))


def totals(db: Connection, limit: int) -> list[Totals]:
    """Every round, oldest first, with as many in each row as leaves at most `limit` rows."""
    count = latest(db)
    size = max(1, -(-count // limit))
    return [_totals(db, n, min(n + size - 1, count)) for n in range(1, count + 1, size)]


def _totals(db: Connection, first: int, last: int) -> Totals:
    span, within = (first, last), "round BETWEEN ? AND ?"
    began, kinds, words, expert, training = db.execute(
        "SELECT min(began), group_concat(DISTINCT kind), sum(words), total(expert_seconds),"
        f" total(training_seconds) FROM rounds WHERE {within}",
        span,
    ).fetchone()
    known, added, deleted, changed = db.execute(
        "SELECT count(*) > 0 AND count(changed) = count(*), sum(added - changed), sum(deleted),"
        f" sum(changed) FROM tasks WHERE {within}",
        span,
    ).fetchone()
    entities: dict[str, int] = {}
    # Grouped as the index is, so that nothing is sorted.
    query = f"SELECT label, count(*) FROM annotations WHERE {within} GROUP BY round, label"
    for label, count in db.execute(query, span):
        entities[label] = entities.get(label, 0) + count
    score = db.execute(
        "SELECT entity_f1, relation_f1, notes, entities FROM round_scores"
        f" WHERE {within} ORDER BY round DESC LIMIT 1",
        span,
    ).fetchone()
    return Totals(
        first=first,
        last=last,
        began=began,
        kinds=sorted(kinds.split(",")),
        words=words,
        entities=entities,
        corrections={"added": added, "deleted": deleted, "changed": changed} if known else None,
        expert_seconds=round(expert, 1),
        training_seconds=round(training, 2),
        validation=Validation(*score) if score else None,
    )
