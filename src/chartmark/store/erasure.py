"""Taking notes out of every table, and remembering not to take them in again."""

import json
from typing import Final

from chartmark.core import Document
from chartmark.core.held_out import is_telling, patient_key, wording
from chartmark.core.pseudonyms import TELLING
from chartmark.store import held_out, notes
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


def spellings(db: Connection, key: int | None) -> list[str]:
    """The project's ids that have this `patient_key`."""
    query = "SELECT DISTINCT substr(patient, 9) FROM notes WHERE kin = ? ORDER BY 1"
    return [name for (name,) in db.execute(query, (key,))]


def other_ids(db: Connection, patient: str) -> tuple[list[str], list[str]]:
    """Those that are the same person's, and those that only may be."""
    own = patient_key(patient)
    same, similar = [name for name in spellings(db, own) if name != patient], list[str]()
    for pair in held_out.pseudonyms(db).pairs():
        if own in pair[:2]:
            # One text, written on two days, may be a form that only these two were given.
            sure = pair.sure and (len(pair.texts) > 1 or _days(db, pair.texts[0]) < 2)
            other = pair.first if own == pair.second else pair.second
            (same if sure else similar).extend(spellings(db, other))
    return same, similar


def _days(db: Connection, text: int) -> int:
    return len({notes.load(db, n).document.date for n in notes.with_wording(db, text)} - {None})


def _note_key(note: Document) -> int:
    return wording(f"{note.id}\0{note.text}")


def _id_key(id: str) -> int:
    return wording(f"\0{id.encode(errors='surrogatepass').hex()}")


def text_key(text: str) -> int:
    # The wording of a short text could be a patient's key.
    return wording(text if is_telling(text) else f"\0\0{text}")


def erase(db: Connection, numbers: list[int], patients: list[str]) -> None:
    keys = list(map(patient_key, patients))
    for number in numbers:
        note = notes.load(db, number).document
        keys += [_note_key(note), _id_key(note.id), text_key(note.text)]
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


def has_erased(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM erased").fetchone() is not None


def remembers(db: Connection, *keys: int | None) -> bool:
    query = "SELECT 1 FROM erased WHERE key = ?"
    return any(db.execute(query, (key,)).fetchone() for key in keys)


def was_erased(db: Connection, note: Document) -> bool:
    """By its id and text together, by its patient or, if it has none, by a text that tells."""
    other: int | None
    if note.patient is None:
        other = wording(note.text) if is_telling(note.text) else None
    else:
        other = None if notes.split_of(db, notes.patient_of(note)) else patient_key(note.patient)
    return remembers(db, _note_key(note), other)


def must_go(db: Connection, note: Document) -> bool:
    """Whether a note in an earlier result was erased since. A result may keep no more than ids."""
    if notes.number_of(db, note.id) is not None:
        return False
    return remembers(db, _id_key(note.id)) or was_erased(db, note)
