"""Taking notes out of every table, and remembering not to take them in again."""

import json
from typing import Final

from chartmark.core import Document
from chartmark.core.reserved import TELLING, is_telling, kin, wording
from chartmark.store import notes
from chartmark.store.database import Connection

_LISTED: Final = "note IN (SELECT value FROM json_each(?))"


def notes_of(db: Connection, patient: str) -> list[int]:
    """The patient's notes, with any copies of them that were imported without a patient."""
    rows = db.execute(
        "SELECT note FROM notes WHERE patient = ?1 OR (kin ISNULL AND words >= ?2"
        " AND wording IN (SELECT wording FROM notes WHERE patient = ?1))",
        (f"patient {patient}", TELLING),
    )
    return [number for (number,) in rows]


def spellings(db: Connection, patient: str) -> list[str]:
    """Other ids in the project that may be the same patient's."""
    query = "SELECT DISTINCT substr(patient, 9) FROM notes WHERE kin = ?"
    return [name for (name,) in db.execute(query, (kin(patient),)) if name != patient]


def _note_key(note: Document) -> int:
    return wording(f"{note.id}\0{note.text}")


def erase(db: Connection, numbers: list[int], patient: str | None) -> None:
    keys = [kin(patient)] if patient else []
    for number in numbers:
        note = notes.load(db, number).document
        keys += [_note_key(note), *[wording(note.text)] * is_telling(note.text)]
    db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", zip(keys, strict=True))
    remove(db, numbers)


def remove(db: Connection, numbers: list[int]) -> None:
    """Without remembering them, so that they can be imported again."""
    listed = (json.dumps(numbers),)
    unindex = "INSERT INTO search (search, rowid, text) SELECT 'delete', note, text FROM texts"
    db.execute(f"{unindex} WHERE {_LISTED}", listed)
    # The history lets go of a note only once its text is gone.
    for table in ("texts", "history", "annotations", "suggestions", "tasks", "strata", "notes"):
        db.execute(f"DELETE FROM {table} WHERE {_LISTED}", listed)
    db.execute("DELETE FROM doubles WHERE double NOT IN (SELECT double FROM tasks WHERE double)")
    notes.drop_idle_patients(db)
    # Until its parts are merged, the index keeps deleted words beside a mark that they are gone.
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


def was_erased(db: Connection, note: Document) -> bool:
    other: int | None
    if note.patient is None:
        other = wording(note.text)
    else:
        other = None if notes.split_of(db, notes.patient_of(note)) else kin(note.patient)
    query = "SELECT 1 FROM erased WHERE key IN (?, ?)"
    return db.execute(query, (_note_key(note), other)).fetchone() is not None
