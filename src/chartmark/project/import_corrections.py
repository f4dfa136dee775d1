"""Importing notes again with other patients or dates, as after choosing the wrong column."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from chartmark.core import SPLITS, ChartmarkError, Document, Split
from chartmark.core.held_out import wording
from chartmark.formats import ReadOptions
from chartmark.store import (
    Connection,
    erasure,
    findings,
    held_out,
    history,
    notes,
    search,
    strata,
    tasks,
)
from chartmark.store.settings import Settings

_MADE_ID: Final = re.compile(r"note-[0-9a-f]{20}(-\d+)?")
"""What a row with no id is given. It depends on the patient and the date."""


class OtherDetailsError(ChartmarkError):
    """The project has some of the source's notes with another patient or date."""

    def __init__(self, differences: str) -> None:
        remedy = "Give --correct to take this source's patients and dates. Nothing was imported."
        super().__init__(f"{differences} {remedy}")
        self.differences = differences


class Differences:
    """Collects the stored notes that a source describes otherwise."""

    def __init__(self, reading: ReadOptions | None) -> None:
        self._reading = reading or ReadOptions()
        self._by_id: dict[int, Document] = {}
        self._by_row: dict[int, Document] = {}
        self._rows: dict[int, dict[object, list[int]]] = {}
        self._present: set[int] = set()
        self._new = 0

    def compare(self, number: int, stored: Document, given: Document) -> Document:
        """The note as it would be corrected. What the source does not say is kept."""
        columns = self._reading.patient_column, self._reading.date_column
        patient = given.patient if given.patient or columns[0] == "none" else stored.patient
        date = given.date if given.date or columns[1] == "none" else stored.date
        self._present.add(number)
        if (patient, date) == (stored.patient, stored.date):
            return stored
        meta = given.meta or stored.meta
        self._by_id[number] = Document(given.id, "", patient=patient, date=date, meta=meta)
        return self._by_id[number]

    def look_for(self, db: Connection, given: Document) -> None:
        """For a note whose id is new: the same row, if it had no id and was read differently."""
        self._new += 1
        if not _MADE_ID.fullmatch(given.id):
            return
        if (key := wording(given.text)) not in self._rows:
            if not (numbers := notes.with_wording(db, key)):
                return
            self._rows[key] = defaultdict(list)
            for number in reversed(numbers):
                if _MADE_ID.fullmatch((stored := notes.load(db, number).document).id):
                    self._rows[key][_cells(stored)].append(number)
        if alike := self._rows[key].get(_cells(given)):
            self._by_row[alike.pop()] = replace(given.bare(), text="", sentences=())

    def found(self, db: Connection) -> dict[int, Document]:
        """By note number, the details that differ."""
        rows = {n: note for n, note in self._by_row.items() if n not in self._present}
        # A few rows may be alike by chance: the same words on 3 April and on 4 March.
        again = 2 * len(rows) >= min(self._new, search.last_number(db))
        return self._by_id | (rows if again else {})


def _cells(note: Document) -> object:
    """Equal for one row, whichever column is the patient's and whichever number the day."""
    values = sorted(value.strip() for value in (note.patient or "", *note.meta.values()) if value)
    return hash(note.text), tuple(values), _numbers(note.date)


def _numbers(date: datetime.date | None) -> object:
    return date and tuple(sorted((date.year % 100, date.month, date.day)))


def refusal(db: Connection, differing: Mapping[int, Document]) -> OtherDetailsError:
    counts = Counter[str]()
    for number, new in differing.items():
        old = notes.load(db, number).document
        counts["patient"] += old.patient != new.patient
        counts["date"] += old.date != new.date
    kinds = " and ".join(
        f"{count:,} note{'s' * (count > 1)} with another {kind}"
        for kind, count in counts.items()
        if count
    )
    return OtherDetailsError(f"The project already has {kinds or 'these notes under other ids'}.")


def correct(
    db: Connection,
    differing: Mapping[int, Document],
    given: Mapping[str, Split],
    config: Settings,
    author: str,
) -> int:
    """Give the notes these details, keep each patient in one split, and count the notes."""
    moving: dict[str, list[int]] = defaultdict(list)
    count = 0
    for number, new in differing.items():
        old = notes.load(db, number).document.bare()
        note = replace(old, id=new.id, patient=new.patient, date=new.date, meta=new.meta)
        if not (config.erasures and erasure.was_erased(db, note)):
            notes.describe(db, number, note)
            count += 1
            if notes.patient_of(note) != notes.patient_of(old):
                moving[notes.patient_of(note)].append(number)
    if moving:
        _move(db, moving, given, config)
    findings.forget(db)
    history.record(db, author, "correct notes", {"notes": count}, teaches=True)
    return count


def _move(
    db: Connection, moving: Mapping[str, list[int]], given: Mapping[str, Split], config: Settings
) -> None:
    """A patient gets the split that a first import would give, unless somebody has worked on their
    notes. Then it is the least guarded of those notes' splits: none can become blind afterwards.
    """
    moved = {number for numbers in moving.values() for number in numbers}
    worked, taught = tasks.splits_of_notes_worked_on(db), set(notes.worked_on(db, "train"))
    splits = {}
    for patient, numbers in moving.items():
        fixed = [worked[number] for number in numbers if number in worked]
        if set(notes.of_patient(db, patient)) - moved:
            fixed.append(notes.split_of(db, patient) or SPLITS[0])
        drawn = given.get(patient) or notes.draw_split(patient, config)
        splits[patient] = min(fixed, key=SPLITS.index, default=drawn)
    for patient, numbers in moving.items():
        notes.give_to(db, numbers, patient)
    for patient, split in splits.items():
        # Their tasks were chosen, and given suggestions, for the other split.
        tasks.drop_of_notes(db, set(notes.set_split(db, patient, split)).difference(worked))
    notes.drop_idle_patients(db)
    held_out.withhold_afresh(db, (n for patient in splits for n in notes.of_patient(db, patient)))
    strata.drop_others(db)
    if lost := taught.difference(notes.worked_on(db, "train")):
        history.record(db, "chartmark", history.WITHHELD, {"notes": len(lost)}, teaches=True)
