"""The one rule for which notes nothing may learn from."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Final, Literal, NamedTuple, Self

from chartmark.core.document import SPLITS, Document, Split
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


def patient_key(patient: str | None) -> int | None:
    """The same for the ways in which exports spell one patient: `00123`, `123`, `123.0`."""
    return wording(_PADDING.sub("", patient.strip())) if patient else None


Key = tuple[Literal["patient", "text", "anonymous text"], int]
"""What finds notes: their patient, or their wording where they have a patient or have none."""


class Identity(NamedTuple):
    """All that the rule needs of a note. A project stores it."""

    patient: int | None
    text: int
    words: int

    @classmethod
    def of(cls, note: Document) -> Self:
        return cls(patient_key(note.patient), wording(note.text), told_words(note.text))

    def keys(self) -> list[Key]:
        """Those that find this note."""
        if self.patient is None:
            return [("anonymous text", self.text)]
        return [("patient", self.patient), ("text", self.text)]

    def twins(self) -> list[Key]:
        """Those that find its patient's other notes, and the notes that it is a copy of.

        A note is withheld if it has a twin in a more guarded split. Two patients' notes with the
        same words are a form, and no copies.
        """
        if self.patient is not None:
            return [("patient", self.patient), ("anonymous text", self.text)]
        return [("text", self.text), *self.keys() * (self.words >= TELLING)]


def most_guarded(*splits: Split | None) -> Split:
    """Test, then validation, then train."""
    return max(filter(None, splits), key=SPLITS.index, default=SPLITS[0])


class HeldOut:
    """Remembers validation and test notes, to tell their patients' other notes and their copies.

    A second export of the same notes, without patients or splits, would otherwise get past.
    Give it the other notes too, since they show who has a second id and which texts are forms.
    """

    def __init__(self, notes: Iterable[Document] = ()) -> None:
        self._keys: set[Key] = set()
        self._pseudonyms = Pseudonyms()
        self._people: dict[int, frozenset[int]] | None = None
        self.test_wordings: set[int] = set()
        for note in notes:
            self.add(note)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, note: Document) -> None:
        if not (note.patient or note.held_out):
            return
        own = Identity.of(note)
        if own.patient is not None:
            self._pseudonyms.add(own.patient, own.text, own.words)
            self._people = None
        if note.held_out:
            self._keys.update(own.keys())
        if note.split == "test":
            self.test_wordings.add(own.text)

    def has_patient(self, note: Document) -> bool:
        if (patient := patient_key(note.patient)) is None:
            return False
        if self._people is None:
            self._people = self._pseudonyms.people()
        return any(("patient", id) in self._keys for id in self._people.get(patient, [patient]))

    def objection(self, note: Document) -> str | None:
        if note.held_out:
            return f"it is in the {note.split} split"
        if self and self.has_patient(note):
            return "its patient has a validation or test note"
        if self and not self._keys.isdisjoint(Identity.of(note).twins()):
            return "it is a copy of a validation or test note"
        return None

    def others(self, notes: Iterable[Document], loss: LossReport) -> Iterator[Document]:
        """The notes that may be learned from. The rest are counted."""
        for note in notes:
            if reason := self.objection(note):
                loss.add(f"note not learned from: {reason}")
            else:
                yield note
