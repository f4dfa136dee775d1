"""Keeping each note's `withheld` as `core.held_out` says. Here are only the look-ups."""

from collections.abc import Iterable
from itertools import product
from typing import Final, cast

from chartmark.core import SPLITS, Document, Split
from chartmark.core.held_out import Identity, Key, most_guarded
from chartmark.core.pseudonyms import Pseudonyms
from chartmark.store import history
from chartmark.store.database import Connection

_WHERE: Final = {
    "patient": "kin = ?",
    "text": "wording = ? AND (kin ISNULL) = 0",
    "anonymous text": "wording = ? AND (kin ISNULL) = 1",
}


def splits_with(db: Connection, *keys: Key) -> list[Split]:
    """Those that have a note with one of these keys."""
    query = "SELECT 1 FROM notes WHERE {} AND split = ?"
    return [
        split
        for split in SPLITS
        if any(db.execute(query.format(_WHERE[kind]), (x, split)).fetchone() for kind, x in keys)
    ]


def split_of_twin(db: Connection, document: Document) -> Split | None:
    """That of the note's patient in another spelling or, if it has none, of its original."""
    twins = Identity.of(document).twins()
    found = splits_with(db, *(twins[:1] if document.patient else twins))
    return most_guarded(*found) if found else None


def any_has_a_patient(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM notes WHERE kin NOTNULL").fetchone() is not None


def withhold_twins(db: Connection, note: Identity, split: Split) -> bool:
    """Withhold the less guarded twins of a note, and tell whether that is withheld itself."""
    twins = note.twins()
    for key, other in product(twins, SPLITS[: SPLITS.index(split)]):
        _withhold(db, key, other)
    return most_guarded(split, *splits_with(db, *twins)) != split


def withhold_afresh(db: Connection, changed: Iterable[int] = ()) -> None:
    """After some notes got other patients or splits, or were removed."""
    query = "SELECT kin, wording, words, split FROM notes WHERE note = ?"
    for number in {*changed, *(n for (n,) in db.execute("SELECT note FROM notes WHERE withheld"))}:
        patient, text, words, split = db.execute(query, (number,)).fetchone()
        withheld = withhold_twins(db, Identity(patient, text, words), split)
        db.execute("UPDATE notes SET withheld = ? WHERE note = ?", (withheld, number))
    withhold_pseudonyms(db)


def pseudonyms(db: Connection) -> Pseudonyms:
    found = Pseudonyms()
    for row in db.execute("SELECT kin, wording, words FROM notes WHERE kin NOTNULL"):
        found.add(*row)
    return found


def exposed_pseudonyms(db: Connection) -> list[tuple[int, Split]]:
    """The key and split of patients in use who have another id in a more guarded split."""
    found = []
    query = "SELECT split, min(withheld) FROM notes WHERE kin = ? GROUP BY split"
    for ids in set(pseudonyms(db).people().values()):
        rows = [(key, *row) for key in ids for row in db.execute(query, (key,))]
        guarded = most_guarded(*(cast(Split, split) for _, split, _ in rows))
        found += [
            (key, cast(Split, x)) for key, x, withheld in rows if x != guarded and not withheld
        ]
    return found


def withhold_pseudonyms(db: Connection) -> None:
    for patient, split in exposed_pseudonyms(db):
        _withhold(db, ("patient", patient), split)


def _withhold(db: Connection, key: Key, split: Split) -> None:
    """Models that learned from these notes are outdated."""
    where = f"WHERE {_WHERE[key[0]]} AND split = ? AND withheld = 0"
    query = f"SELECT revision > 0 AND split = 'train' FROM notes {where}"
    if worked := [each for (each,) in db.execute(query, (key[1], split))]:
        db.execute(f"UPDATE notes SET withheld = 1 {where}", (key[1], split))
    if any(worked):
        history.record(db, "chartmark", history.WITHHELD, {"notes": sum(worked)}, teaches=True)
