"""Texts that are annotated twice. Each has a task for each person, which holds their version."""

import time
from typing import Literal, cast

from chartmark.store import tasks
from chartmark.store.database import Connection
from chartmark.store.notes import NotFoundError
from chartmark.store.tasks import Question, StoredTask

State = Literal["open", "disputed", "agreed", "settled", "single"]

_LIVE = "(state = 'confirmed' OR (state = 'open' AND leased > ?1))"
"""A version that is there, or on its way."""
_OPEN = "double IN (SELECT double FROM doubles WHERE state = 'open')"


def add(db: Connection, *, calibration: bool) -> int:
    insert = "INSERT INTO doubles (state, calibration) VALUES ('open', ?)"
    return cast(int, db.execute(insert, (calibration,)).lastrowid)


def state(db: Connection, number: int) -> State:
    if not (row := db.execute("SELECT state FROM doubles WHERE double = ?", (number,)).fetchone()):
        raise NotFoundError(f"The project has no twice-annotated text number {number}.")
    return cast(State, row[0])


def close(db: Connection, number: int, new: State) -> None:
    """No more versions are wanted."""
    db.execute("UPDATE doubles SET state = ? WHERE double = ?", (new, number))
    db.execute("UPDATE tasks SET state = 'skipped' WHERE double = ? AND +state = 'open'", (number,))


def versions(db: Connection, number: int) -> list[StoredTask]:
    """The confirmed ones."""
    return tasks.where(db, "double = ? AND +state = 'confirmed' ORDER BY task", number)


def every_task(db: Connection) -> list[StoredTask]:
    return tasks.where(db, "double NOTNULL")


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
        " WHERE author = ? AND double NOTNULL AND state = 'confirmed'",
        (author,),
    ).fetchone()
    return int(row[0]), int(row[1])


def numbers(db: Connection, *states: State, calibration: bool | None = None) -> list[int]:
    """Those in these states that have a confirmed version."""
    rows = db.execute(
        f"SELECT double FROM doubles WHERE state IN ({', '.join('?' * len(states))})"
        " AND calibration = coalesce(?, calibration) AND EXISTS (SELECT 1 FROM tasks"
        " WHERE tasks.double = doubles.double AND +tasks.state = 'confirmed') ORDER BY double",
        (*states, calibration),
    )
    return [number for (number,) in rows]
