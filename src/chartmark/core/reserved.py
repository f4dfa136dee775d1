"""The one rule for which notes nothing may learn from."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Final

from chartmark.core.document import Document
from chartmark.core.loss import LossReport
from chartmark.core.pseudonyms import TELLING, Pseudonyms

_SPACES: Final = bytes(code for code in range(128) if chr(code).isspace())
_PADDING: Final = re.compile(r"(?<!\d)0+(?=\d)|\.0+$")


def squashed(text: str) -> str:
    """The text without case or spacing."""
    return "".join(text.casefold().split())


def told_words(text: str) -> int:
    """How many words it has, up to the number that tells."""
    return len(text.split(maxsplit=TELLING - 1))


def is_telling(text: str) -> bool:
    return told_words(text) == TELLING


def _key(data: bytes) -> int:
    # Projects and embeddings store these keys, so changing them needs a migration.
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def wording(text: str) -> int:
    """The same for copies of a note that differ only in case, spacing and line endings."""
    if text.isascii():
        return _key(text.encode().translate(None, _SPACES).lower())
    return _key(squashed(text).encode(errors="surrogatepass"))


def kin(patient: str | None) -> int | None:
    """The same for the ways in which exports spell one patient: `00123`, `123`, `123.0`."""
    return wording(_PADDING.sub("", patient.strip())) if patient else None


def copied_from(note: Document) -> tuple[bool, ...]:
    """Of which notes with its wording this is a copy: those with no patient (True), or with one."""
    if note.patient:
        return (True,)
    return (False, True) if is_telling(note.text) else (False,)


class Reserved:
    """Remembers validation and test notes, to tell their patients' other notes and their copies.

    A second export of the same notes, without patients or splits, would otherwise get past.
    Give it the other notes too, since they show who has a second id and which texts are forms.
    """

    def __init__(self, notes: Iterable[Document] = ()) -> None:
        self._patients: set[int | None] = set()
        self._texts: set[tuple[int, bool]] = set()
        self._pseudonyms = Pseudonyms()
        self._people: dict[int, frozenset[int]] | None = None
        self.test_wordings: set[int] = set()
        for note in notes:
            self.add(note)

    def __bool__(self) -> bool:
        return bool(self._texts)

    def add(self, note: Document) -> None:
        if (patient := kin(note.patient)) is not None:
            self._pseudonyms.add(patient, wording(note.text), told_words(note.text))
            self._people = None
        if note.held_out:
            self._patients.add(patient)
            self._texts.add((key := wording(note.text), not note.patient))
            if note.split == "test":
                self.test_wordings.add(key)

    def has_patient(self, note: Document) -> bool:
        if (patient := kin(note.patient)) is None:
            return False
        if self._people is None:
            self._people = self._pseudonyms.people()
        return not self._patients.isdisjoint(self._people.get(patient, [patient]))

    def objection(self, note: Document) -> str | None:
        if note.held_out:
            return f"it is in the {note.split} split"
        if self and self.has_patient(note):
            return "its patient has a validation or test note"
        key = wording(note.text) if self else 0
        if any((key, anonymous) in self._texts for anonymous in copied_from(note)):
            return "it is a copy of a validation or test note"
        return None

    def others(self, notes: Iterable[Document], loss: LossReport) -> Iterator[Document]:
        """The notes that may be learned from. The rest are counted."""
        for note in notes:
            if reason := self.objection(note):
                loss.add(f"note not learned from: {reason}")
            else:
                yield note
