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
        self._splits: dict[int, list[Split]] = {}
        self._bringers: dict[int, int | None] = {}

    def watch(self, db: Connection, documents: Iterable[Document]) -> Iterator[Document]:
        compare = notes.any_has_a_patient(db)
        for note in documents:
            if compare and is_telling(note.text) and not notes.split_of(db, notes.patient_of(note)):
                self._see(db, wording(note.text), kin(note.patient))
            yield note

    def _see(self, db: Connection, text: int, patient: int | None) -> None:
        if patient is None:
            return
        if text in self._splits:
            if self._bringers[text] != patient:
                self._bringers[text] = None
        elif splits := notes.splits_with(db, text):
            self._splits[text], self._bringers[text] = splits, patient

    def splits(self) -> dict[int | None, Split]:
        """By each patient's `kin`. Where their notes disagree, the most guarded."""
        found: dict[int | None, Split] = {}
        for text, (split, *others) in self._splits.items():
            if (patient := self._bringers[text]) is not None and not others:
                found[patient] = max(split, found.get(patient, split), key=SPLITS.index)
        return found
