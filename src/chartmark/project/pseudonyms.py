"""Recognising, by their notes, patients whom an import brings under a new id or under several."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from chartmark.core import Document, Split
from chartmark.core.held_out import most_guarded, patient_key, told_words, wording
from chartmark.core.pseudonyms import TELLING, Pseudonyms
from chartmark.store import Connection, Store, erasure, held_out, notes
from chartmark.store.settings import Settings


class IncomingPatients:
    """Watches a whole source, and then says what it showed of its patients.

    A text tells whose it is if one new person brings it, and the project has it in one split or
    erased it. Any other is a form. Following those would pull many patients into one split.
    """

    def __init__(self, config: Settings) -> None:
        self._erasures, self._pseudonyms = config.erasures, Pseudonyms()
        self._names: dict[int, str] = {}
        self._known: dict[int, Split | None] = {}
        """The split that the project has for each patient."""
        self._settled: dict[int, Split] = {}
        """That, or the one that the source gives."""
        self._notes: Counter[int] = Counter()
        """How many each new patient brings."""
        self._stored: dict[int, tuple[list[Split], set[int]]] = {}
        """For each text that the project has: its splits, and the new patients who bring it."""
        self._erased: dict[int, tuple[int, set[int]]] = {}
        """For each that it erased: its words, and all who bring it."""

    def watch(self, db: Connection, documents: Iterable[Document]) -> Iterator[Document]:
        compare = held_out.any_has_a_patient(db)
        for note in documents:
            if (patient := patient_key(note.patient)) is not None:
                self._see(db, note, patient, compare)
            yield note

    def _see(self, db: Connection, note: Document, patient: int, compare: bool) -> None:
        text, words = wording(note.text), told_words(note.text)
        self._pseudonyms.add(patient, text, words)
        if patient not in self._names:
            self._names[patient] = notes.patient_of(note)
            self._known[patient] = held_out.split_of_twin(db, note) if compare else None
        known = self._known[patient]
        if split := known or note.split:
            self._settled[patient] = most_guarded(split, self._settled.get(patient))
        self._notes[patient] += not known
        erased = self._erasures and erasure.remembers(db, erasure.text_key(note.text))
        if (
            compare
            and (erased or not known)
            and (splits := held_out.splits_with(db, ("text", text)))
        ):
            if not known and words == TELLING:
                self._stored.setdefault(text, (splits, set()))[1].add(patient)
        elif erased:
            self._erased.setdefault(text, (words, set()))[1].add(patient)

    @cached_property
    def _people(self) -> dict[int, frozenset[int]]:
        return self._pseudonyms.people()

    def _ids(self, patient: int) -> frozenset[int]:
        return self._people.get(patient) or frozenset([patient])

    @cached_property
    def _returning(self) -> dict[int, Split]:
        found: dict[int, Split] = {}
        for splits, (patient, *others) in self._stored.values():
            if len(splits) == 1 and not others:
                found[patient] = most_guarded(splits[0], found.get(patient))
        return found

    def split(self, note: Document, config: Settings) -> Split:
        """For a patient who has none. Where their ids and notes disagree, the most guarded."""
        if (patient := patient_key(note.patient)) is None:
            return notes.draw_split(notes.patient_of(note), config)
        ids = self._ids(patient)
        known = [x[key] for x in (self._settled, self._returning) for key in ids if key in x]
        name = min(self._names.get(key) or notes.patient_of(note) for key in ids)
        return most_guarded(*known) if known else notes.draw_split(name, config)

    @cached_property
    def _erased_texts(self) -> dict[int, int]:
        """The words of those that are no forms."""
        found = self._erased.items()
        return {text: words for text, (words, by) in found if by <= self._ids(min(by))}

    @cached_property
    def _erased_patients(self) -> set[int]:
        """New patients who bring an erased note that tells, or nothing but short ones."""
        brought: dict[int, list[int]] = defaultdict(list)
        for text, words in self._erased_texts.items():
            for patient in self._erased[text][1]:
                brought[patient].append(words)
        return {
            key
            for patient, words in brought.items()
            if TELLING in words or (len(words) == self._notes[patient] and sum(words) >= TELLING)
            for key in self._ids(patient)
            if self._notes[key] and key not in self._returning
        }

    def was_erased(self, note: Document) -> bool:
        telling = self._erased_texts.get(wording(note.text)) == TELLING
        return telling or patient_key(note.patient) in self._erased_patients


def withhold_pseudonyms(store: Store) -> None:
    """For a project whose imports were not checked for patients with several ids."""
    with store.reading() as db:
        needed = held_out.exposed_pseudonyms(db)
    if needed:
        with store.writing() as db:
            held_out.withhold_pseudonyms(db)
