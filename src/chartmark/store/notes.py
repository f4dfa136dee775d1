"""Notes, their patients, and each patient's split."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from chartmark.core import ChartmarkError, Document, EntityKey, Split
from chartmark.core.held_out import Identity, patient_key
from chartmark.core.records import document_from_record, document_to_record
from chartmark.store import held_out, items
from chartmark.store.database import Connection
from chartmark.store.settings import Settings
from chartmark.store.states import MarkState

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
    stored_ids: Mapping[EntityKey, str] = MappingProxyType({})

    @property
    def ids(self) -> dict[EntityKey, str]:
        """A name for each entity, which it keeps when it is resized or relabelled."""
        return items.named(self.document.entities, self.stored_ids)

    def state_of(self, key: object) -> MarkState:
        """Of one of its entities or relations."""
        return "draft" if key in self.drafts else "confirmed"

    @property
    def without_drafts(self) -> Document:
        """All that a model or an export may see."""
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
    split = split_of(db, patient) or split
    own = Identity.of(document)
    keys = own.text, own.patient, held_out.withhold_twins(db, own, split)
    lot, words = _lot(seed, f"lot {document.id}"), len(document.text.split())
    number = db.execute(
        "INSERT INTO notes (id, patient, split, lot, words, wording, kin, withheld)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (document.id, patient, split, lot, words, *keys),
    ).lastrowid
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (number, _details(document), document.text))
    db.execute("INSERT INTO search (rowid, text) VALUES (?, ?)", (number, document.text))
    return cast(int, number)


def _details(document: Document) -> str:
    record = document_to_record(document.bare())
    return json.dumps({k: value for k, value in record.items() if k not in ("id", "text", "split")})


def describe(db: Connection, number: int, document: Document) -> None:
    """Replace the note's id, date and other fields. For another patient, call `give_to` too."""
    db.execute("UPDATE texts SET details = ? WHERE note = ?", (_details(document), number))
    change = "UPDATE notes SET id = ?, kin = ? WHERE note = ?"
    db.execute(change, (document.id, patient_key(document.patient), number))


def give_to(db: Connection, numbers: Iterable[int], patient: str) -> None:
    """Call `set_split` and `held_out.withhold_afresh` next."""
    db.execute("INSERT OR IGNORE INTO patients VALUES (?, 'train')", (patient,))
    db.executemany("UPDATE notes SET patient = ? WHERE note = ?", ((patient, n) for n in numbers))


def set_split(db: Connection, patient: str, split: Split) -> list[int]:
    """Returns the notes that were in another."""
    query = "SELECT note FROM notes WHERE patient = ? AND split != ?"
    others = [number for (number,) in db.execute(query, (patient, split))]
    for table in ("patients", "notes"):
        db.execute(f"UPDATE {table} SET split = ? WHERE patient = ?", (split, patient))
    return others


def drop_idle_patients(db: Connection) -> None:
    db.execute("DELETE FROM patients WHERE patient NOT IN (SELECT patient FROM notes)")


def of_patient(db: Connection, patient: str) -> list[int]:
    return [n for (n,) in db.execute("SELECT note FROM notes WHERE patient = ?", (patient,))]


def with_wording(db: Connection, key: int) -> list[int]:
    return [n for (n,) in db.execute("SELECT note FROM notes WHERE wording = ? ORDER BY 1", (key,))]


def is_blind(db: Connection, number: int) -> bool:
    """Whether suggestions would show what the model makes of a test note."""
    query = "SELECT split = 'test' OR withheld FROM notes WHERE note = ?"
    return bool(db.execute(query, (number,)).fetchone()[0])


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
    query = "SELECT kind, body, confirmed, id FROM annotations WHERE note = ?"
    return _with_rows(Note(number, row["revision"], document), db.execute(query, (number,)))


def rows_of(note: Note) -> list[tuple[str, str, bool, str | None]]:
    """The kind and body of each item, whether it is confirmed, and an entity's id."""
    keys, ids = iter(items.keys(note.document)), cast(Mapping[object, str], note.stored_ids)
    return [
        (item.kind, item.body, (key := next(keys, None)) not in note.drafts, ids.get(key))
        for item in items.to_items(note.document)
    ]


def _with_rows(note: Note, found: Iterable[Any]) -> Note:
    rows = list(found)
    document = items.with_items(note.document, (row[:2] for row in rows))
    drafts = frozenset(items.key_of(kind, body) for kind, body, sure, _ in rows if not sure)
    keys = json.loads(f"[{','.join(body for _, body, _, id in rows if id)}]")
    names = (id for *_, id in rows if id)
    ids = {items.as_key(body[0]): id for body, id in zip(keys, names, strict=True)}
    return Note(note.number, note.revision, document, drafts, ids)


def pack(note: Note) -> str:
    """The note's annotations as one value, with their states and ids."""
    return json.dumps(rows_of(note))


def unpack(note: Note, packed: str) -> Note:
    return _with_rows(note, json.loads(packed))


def every(db: Connection) -> Iterator[Note]:
    for (number,) in db.execute("SELECT note FROM notes ORDER BY note"):
        yield load(db, number)


def worked_on(db: Connection, split: Split | None = None) -> dict[int, int]:
    """The revision of each note that has ever had annotations: in a split and of use, or all."""
    rows = db.execute(
        "SELECT note, revision FROM notes INDEXED BY notes_worked_on"
        " WHERE revision > 0 AND (?1 IS NULL OR (split = ?1 AND NOT withheld))",
        (split,),
    )
    return dict(sorted(map(tuple, rows)))


def unfinished(db: Connection, lot: int, *, annotated: bool = False) -> Iterator[tuple[int, int]]:
    """Number and words of each training note with text left to review, from a lot round to it."""
    for side in (">=", "<"):
        yield from db.execute(
            "SELECT note, words FROM notes WHERE split = 'train' AND complete = 0"
            f" AND lot {side} ? AND words > 0 AND revision >= ? AND NOT withheld ORDER BY lot",
            (lot, annotated),
        )


def in_lot_order(db: Connection, split: Split, *, finished: bool = False) -> Iterator[sqlite3.Row]:
    """`note`, `id`, `words` and `lot` of a split's notes, in a fixed random order."""
    yield from db.execute(
        "SELECT note, id, words, lot FROM notes WHERE split = ? AND words > 0 AND NOT withheld"
        + " AND complete = 0" * (not finished)
        + " ORDER BY lot",
        (split,),
    )


def suggest(db: Connection, number: int, predicted: Document) -> None:
    db.execute("REPLACE INTO suggestions VALUES (?, ?)", (number, items.pack(predicted)))


def drop_suggestions(db: Connection, numbers: Iterable[int]) -> None:
    db.executemany("DELETE FROM suggestions WHERE note = ?", zip(numbers, strict=True))


def suggestions(db: Connection, note: Note) -> Document | None:
    """What another system found in the note, if that was imported."""
    row = db.execute("SELECT body FROM suggestions WHERE note = ?", (note.number,)).fetchone()
    return replace(items.unpack(note.document, row[0]), predicted="imported") if row else None


def with_suggestions(db: Connection, split: Split | None) -> list[int]:
    """The notes for which another system's output was imported: a split's unfinished, or all."""
    rows = db.execute(
        "SELECT note FROM suggestions CROSS JOIN notes USING (note)"
        " WHERE ?1 IS NULL OR (split = ?1 AND NOT complete AND NOT withheld) ORDER BY note",
        (split,),
    )
    return [number for (number,) in rows]


def ids(db: Connection, split: Split) -> list[str]:
    query = "SELECT id FROM notes WHERE split = ? AND NOT withheld"
    return [id for (id,) in db.execute(query, (split,))]


def is_complete(db: Connection, number: int) -> bool:
    return bool(db.execute("SELECT complete FROM notes WHERE note = ?", (number,)).fetchone()[0])


def patients_with_unread_notes(db: Connection) -> set[str | None]:
    """Among those who are held out."""
    rows = db.execute(
        "SELECT DISTINCT substr(patient, 9) FROM notes WHERE split IN ('validation', 'test')"
        " AND complete = 0 AND confirmed_words = 0 AND words > 0 AND kin NOTNULL"
    )
    return {patient for (patient,) in rows}


def words_in(db: Connection, split: Split) -> int:
    query = "SELECT total(words) FROM notes WHERE split = ? AND NOT withheld"
    return int(db.execute(query, (split,)).fetchone()[0])


def confirmed_words(db: Connection, split: Split) -> int:
    query = "SELECT total(confirmed_words) FROM notes WHERE split = ? AND revision > 0"
    return int(db.execute(query, (split,)).fetchone()[0])


def listing(db: Connection, text: str, offset: int, limit: int) -> list[dict[str, Any]]:
    """Training notes whose id or patient holds this text, in the order of import."""
    rows = db.execute(
        "SELECT id, iif(patient LIKE 'patient %', substr(patient, 9), NULL) AS patient, words,"
        " confirmed_words, complete, substr(text, 1, 160) AS opening"
        " FROM notes CROSS JOIN texts USING (note) WHERE +split = 'train' AND NOT withheld"
        " AND (instr(lower(id), lower(?1)) OR patient = 'patient ' || ?1)"
        " ORDER BY note LIMIT ?2 OFFSET ?3",
        (text, limit, offset),
    )
    return [dict(row) for row in rows]
