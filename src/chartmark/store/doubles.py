"""Texts that are annotated twice. Each has a task for each person, which holds their version."""

import json
import time
from dataclasses import dataclass
from typing import Literal, cast

from chartmark.core import Document, Split
from chartmark.store import items, notes, tasks, users
from chartmark.store.database import Connection
from chartmark.store.notes import NotFoundError
from chartmark.store.states import UNFINISHED
from chartmark.store.tasks import Question, StoredTask

State = Literal["open", "disputed", "agreed", "settled", "single"]
_DONE = "('awaiting', 'confirmed')"
_LIVE = "(state = 'awaiting' OR (state = 'open' AND leased > ?1))"
"""A version that is there, or on its way."""
_OPEN = "double IN (SELECT double FROM doubles WHERE state = 'open')"


def add(db: Connection, *, calibration: bool) -> int:
    insert = "INSERT INTO doubles (state, calibration) VALUES ('open', ?)"
    return cast(int, db.execute(insert, (calibration,)).lastrowid)


def state(db: Connection, number: int) -> State:
    if not (row := db.execute("SELECT state FROM doubles WHERE double = ?", (number,)).fetchone()):
        raise NotFoundError(f"The project has no twice-annotated text number {number}.")
    return cast(State, row[0])


def close(db: Connection, number: int, new: State, author: str) -> None:
    """No more versions are wanted. Those that there are wait on only if they are disputed."""
    db.execute("UPDATE doubles SET state = ? WHERE double = ?", (new, number))
    for task in tasks.where(db, "double = ?", number):
        if task.state in UNFINISHED:
            tasks.advance(db, task, "close", author)
        elif task.state == "awaiting" and new != "disputed":
            tasks.advance(db, task, "settle", author)


def versions(db: Connection, number: int) -> list[StoredTask]:
    """The finished ones."""
    return tasks.where(db, f"double = ? AND +state IN {_DONE} ORDER BY task", number)


def awaiting_held_out(db: Connection) -> list[tuple[int, str, Split, State, list[str]]]:
    """Each such text's note number and id, split, state, and who has finished a version."""
    rows = db.execute(
        "SELECT note, id, split, doubles.state, json_group_array(author) FROM tasks"
        " JOIN doubles USING (double) JOIN notes USING (note)"
        " WHERE tasks.state = 'awaiting' AND split != 'train' GROUP BY double ORDER BY double"
    )
    return [(*row[:4], json.loads(row[4])) for row in rows]


def decided_in(db: Connection, note: int) -> list[int]:
    """The note's texts that two people agreed on, or a reviewer settled."""
    rows = db.execute(
        "SELECT DISTINCT double FROM tasks INDEXED BY tasks_by_note JOIN doubles USING (double)"
        " WHERE note = ? AND doubles.state IN ('agreed', 'settled')",
        (note,),
    )
    return [number for (number,) in rows]


def wanting(db: Connection, author: str, number: int | None = None) -> list[StoredTask]:
    """Other people's tasks that need a second version, and that this person has not seen."""
    return tasks.where(
        db,
        f"task IN (SELECT min(task) FROM tasks INDEXED BY tasks_by_double WHERE double NOTNULL"
        f" AND {_OPEN} AND (?3 ISNULL OR double = ?3) GROUP BY double"
        f" HAVING sum({_LIVE}) = 1 AND NOT max(author = ?2)) ORDER BY task",
        time.time(),
        author,
        number,
    )


def unsettled(db: Connection, question: Question) -> bool:
    """Whether some of the question's text is being annotated twice, or awaits a reviewer."""
    query = (
        f"SELECT 1 FROM tasks INDEXED BY tasks_by_note WHERE note = ?2 AND start < ?4 AND ?3 < end"
        f" AND {_LIVE} AND (SELECT state IN ('open', 'disputed') FROM doubles"
        " WHERE doubles.double = tasks.double)"
    )
    values = time.time(), question.note, question.start, question.end
    return db.execute(query, values).fetchone() is not None


def done_by(db: Connection, author: str) -> tuple[int, int]:
    """The versions that this person has confirmed, and how many of them still stand alone."""
    row = db.execute(
        f"SELECT count(*), total({_OPEN}) FROM tasks INDEXED BY tasks_doubled_by"
        f" WHERE author = ? AND double NOTNULL AND state IN {_DONE}",
        (author,),
    ).fetchone()
    return int(row[0]), int(row[1])


def numbers(db: Connection, *states: State, calibration: bool | None = None) -> list[int]:
    """Those in these states that have a confirmed version."""
    rows = db.execute(
        f"SELECT double FROM doubles WHERE state IN ({', '.join('?' * len(states))})"
        " AND calibration = coalesce(?, calibration) AND EXISTS (SELECT 1 FROM tasks"
        f" WHERE tasks.double = doubles.double AND +tasks.state IN {_DONE}) ORDER BY double",
        (*states, calibration),
    )
    return [number for (number,) in rows]


@dataclass(frozen=True, slots=True)
class Waiting:
    note: str
    split: Split
    by: list[str]
    """Who has annotated it."""
    needs: Literal["a second annotator", "a reviewer"]
    people: list[str]
    """Who could be that."""


def waiting_notes(db: Connection) -> dict[int, Waiting]:
    """The held-out ones, by note number."""
    accounts, found = users.every(db), {}
    for number, id, split, state, by in awaiting_held_out(db):
        if state == "disputed":
            reviewers = [user.name for user in accounts if user.may("reviewer")]
            found[number] = Waiting(id, split, by, "a reviewer", reviewers)
        else:
            others = [user.name for user in accounts if user.name not in by]
            found[number] = Waiting(id, split, by, "a second annotator", others)
    return found


def version_of(db: Connection, task: StoredTask) -> Document:
    return items.unpack(notes.load(db, task.question.note).document, task.version)
