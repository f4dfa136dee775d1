"""Notes, their patients, and each patient's split."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, cast

from chartmark.core import ChartmarkError, Document, Split
from chartmark.core.records import document_from_record, document_to_record
from chartmark.store import items
from chartmark.store.database import Connection
from chartmark.store.settings import Settings

LOTS = 2**62


class NotFoundError(ChartmarkError):
    """The project has no such note or task."""


class Note(NamedTuple):
    """A stored note with its annotations. `revision` rises with every change to them."""

    number: int
    revision: int
    document: Document
    drafts: frozenset[object] = frozenset()
    """The keys of entities and relations that were saved, but never confirmed."""

    @property
    def confirmed(self) -> Document:
        """The note without its drafts: all that a model or an export may see."""
        if not self.drafts:
            return self.document
        kept = self.document.map_entities(lambda e: None if e.key in self.drafts else e)
        return replace(kept, relations=tuple(r for r in kept.relations if r.key not in self.drafts))


def patient_of(document: Document) -> str:
    return f"note {document.id}" if document.patient is None else f"patient {document.patient}"


def _lot(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest()) >> 2


def draw_split(patient: str, settings: Settings) -> Split:
    """At random, but the same whatever the order of import. Validation is half the size of test."""
    draw, share = _lot(settings.seed, patient) / LOTS, settings.test_share
    return "test" if draw < share else "validation" if draw < 1.5 * share else "train"


def split_of(db: Connection, patient: str) -> Split | None:
    row = db.execute("SELECT split FROM patients WHERE patient = ?", (patient,)).fetchone()
    return cast(Split, row[0]) if row else None


def add(db: Connection, document: Document, split: Split, seed: int) -> int:
    """Store a note without its annotations. A patient who has a split already keeps it."""
    patient = patient_of(document)
    db.execute("INSERT OR IGNORE INTO patients VALUES (?, ?)", (patient, split))
    number = db.execute(
        "INSERT INTO notes (id, patient, split, lot, words)"
        " SELECT ?, patient, split, ?, ? FROM patients WHERE patient = ?",
        (document.id, _lot(seed, f"lot {document.id}"), len(document.text.split()), patient),
    ).lastrowid
    record = document_to_record(document.bare())
    details = {key: value for key, value in record.items() if key not in ("id", "text", "split")}
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (number, json.dumps(details), document.text))
    db.execute("INSERT INTO search (rowid, text) VALUES (?, ?)", (number, document.text))
    return cast(int, number)


def number_of(db: Connection, id: str) -> int | None:
    row = db.execute("SELECT note FROM notes WHERE id = ?", (id,)).fetchone()
    return int(row[0]) if row else None


def load(db: Connection, number: int) -> Note:
    row = db.execute(
        "SELECT id, split, revision, details, text FROM notes JOIN texts USING (note)"
        " WHERE note = ?",
        (number,),
    ).fetchone()
    if row is None:
        raise NotFoundError(f"The project has no note number {number}.")
    record = json.loads(row["details"]) | {key: row[key] for key in ("id", "text", "split")}
    document = document_from_record(record)
    if not row["revision"]:
        return Note(number, 0, document)
    query = "SELECT kind, body, confirmed FROM annotations WHERE note = ?"
    rows = db.execute(query, (number,)).fetchall()
    document = items.with_items(document, ((kind, body) for kind, body, _ in rows))
    drafts = frozenset(items.key_of(kind, body) for kind, body, sure in rows if not sure)
    return Note(number, row["revision"], document, drafts)


def every(db: Connection) -> Iterator[Note]:
    for (number,) in db.execute("SELECT note FROM notes ORDER BY note"):
        yield load(db, number)


def worked_on(db: Connection, split: Split | None = None) -> dict[int, int]:
    """The revision of each note that has ever had annotations."""
    rows = db.execute(
        "SELECT note, revision FROM notes INDEXED BY notes_worked_on"
        " WHERE revision > 0 AND (?1 IS NULL OR split = ?1)",
        (split,),
    )
    return dict(sorted(map(tuple, rows)))


def unfinished(db: Connection, lot: int, *, annotated: bool = False) -> Iterator[tuple[int, int]]:
    """Number and words of each training note with text left to review, from a lot round to it."""
    for side in (">=", "<"):
        yield from db.execute(
            "SELECT note, words FROM notes WHERE split = 'train' AND complete = 0"
            f" AND lot {side} ? AND words > 0 AND revision >= ? ORDER BY lot",
            (lot, annotated),
        )


def suggest(db: Connection, number: int, predicted: Document) -> None:
    db.execute("REPLACE INTO suggestions VALUES (?, ?)", (number, items.pack(predicted)))


def suggestions(db: Connection, note: Note) -> Document | None:
    """What another system found in the note, if that was imported."""
    row = db.execute("SELECT body FROM suggestions WHERE note = ?", (note.number,)).fetchone()
    return replace(items.unpack(note.document, row[0]), predicted="imported") if row else None


def with_suggestions(db: Connection, split: Split | None) -> list[int]:
    """The notes for which another system's output was imported: a split's unfinished, or all."""
    rows = db.execute(
        "SELECT note FROM suggestions CROSS JOIN notes USING (note)"
        " WHERE ?1 IS NULL OR (split = ?1 AND NOT complete) ORDER BY note",
        (split,),
    )
    return [number for (number,) in rows]


def ids(db: Connection, split: Split) -> list[str]:
    return [id for (id,) in db.execute("SELECT id FROM notes WHERE split = ?", (split,))]


def is_complete(db: Connection, number: int) -> bool:
    return bool(db.execute("SELECT complete FROM notes WHERE note = ?", (number,)).fetchone()[0])


def confirmed_words(db: Connection, split: Split) -> int:
    query = "SELECT total(confirmed_words) FROM notes WHERE split = ? AND revision > 0"
    return int(db.execute(query, (split,)).fetchone()[0])


def listing(db: Connection, text: str, offset: int, limit: int) -> list[dict[str, Any]]:
    """Training notes whose id or patient holds this text, in the order of import."""
    rows = db.execute(
        "SELECT id, iif(patient LIKE 'patient %', substr(patient, 9), NULL) AS patient, words,"
        " confirmed_words, complete, substr(text, 1, 160) AS opening"
        " FROM notes CROSS JOIN texts USING (note) WHERE +split = 'train'"
        " AND (instr(lower(id), lower(?1)) OR patient = 'patient ' || ?1)"
        " ORDER BY note LIMIT ?2 OFFSET ?3",
        (text, limit, offset),
    )
    return [dict(row) for row in rows]
