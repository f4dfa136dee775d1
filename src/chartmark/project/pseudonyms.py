"""Recognising patients who come back under a new id, by the notes that they come back with."""

from collections.abc import Iterable, Iterator

from chartmark.core import SPLITS, Document, Split
from chartmark.core.reserved import is_telling, kin, wording
from chartmark.store import Connection, notes


class Returning:
    """A text tells whose it is if the project has it in one split, and one new patient brings it.

    Any other is a form or a template. Following those would pull many patients into one split.
    """

    def __init__(self) -> None:
        self._matches: dict[int, tuple[int | None, Split] | None] = {}
        """For each text that the project has: who brings it and its split, or None for a form."""

    def watch(self, db: Connection, documents: Iterable[Document]) -> Iterator[Document]:
        compare = notes.any_has_a_patient(db)
        for note in documents:
            new = compare and note.patient and not notes.split_of(db, notes.patient_of(note))
            if new and is_telling(note.text):
                self._see(db, wording(note.text), kin(note.patient))
            yield note

    def _see(self, db: Connection, text: int, patient: int | None) -> None:
        if text not in self._matches:
            if splits := notes.splits_with(db, text):
                self._matches[text] = (patient, splits[0]) if len(splits) == 1 else None
        elif (match := self._matches[text]) and match[0] != patient:
            self._matches[text] = None

    def splits(self) -> dict[int | None, Split]:
        """By each patient's `kin`. Where their notes disagree, the most guarded."""
        found: dict[int | None, Split] = {}
        for patient, split in filter(None, self._matches.values()):
            found[patient] = max(split, found.get(patient, split), key=SPLITS.index)
        return found
