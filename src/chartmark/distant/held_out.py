"""Keeping what validation and test notes say out of synthetic text."""

from collections.abc import Sequence

import numpy as np

from chartmark.core import Document, LossReport
from chartmark.core.held_out import HeldOut, squashed
from chartmark.distant.scanning import build_trie, range_keys, running_keys, walk
from chartmark.text import batches
from chartmark.text.compiled import Bools, Ints


class HeldOutText:
    """The validation and test notes among some notes."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._notes = [note for note in documents if note.held_out]
        self._ids = {note.id for note in self._notes}
        self._held_out = HeldOut(documents if self._notes else ())

    def owns(self, note: Document) -> bool:
        """Whether the note was made from one of them, or is about one of their patients."""
        return note.synthetic in self._ids or self._held_out.has_patient(note)

    def says(self, texts: Sequence[str]) -> Bools:
        """Whether each text stands anywhere in them, whatever its case and spacing.

        Comparing whole sentences would miss one that was cut differently there.
        """
        found = np.zeros(len(texts), np.bool_)
        if self._notes and texts:
            letters, bounds = _letters(texts)
            beginnings = running_keys(letters, bounds[:-1], bounds[1:])
            wholes = beginnings[bounds[1:] - 1]
            trie = build_trie(beginnings, wholes)
            for batch in batches(self._notes, characters=2_000_000):
                letters, bounds = _letters([note.text for note in batch])
                firsts, lasts = walk(trie, letters, bounds)
                found |= np.isin(wholes, range_keys(letters, firsts, lasts))
        return found


def _letters(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The code points of the squashed texts end to end, and their bounds. None is empty."""
    plain = [squashed(text) or " " for text in texts]
    codes = np.frombuffer("".join(plain).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes.astype(np.int64), np.cumsum([0, *map(len, plain)], dtype=np.int64)


def without_leaks(documents: Sequence[Document], loss: LossReport) -> list[Document]:
    """The notes, less synthetic text that gives away the held-out ones among them.

    There is none unless splits were assigned, or sources joined, after augmentation.
    """
    if not (made := [note for note in documents if note.synthetic]):
        return list(documents)
    held = HeldOutText(documents)
    said = held.says([note.text for note in made])
    leaks = {note.id for note, known in zip(made, said, strict=True) if known or held.owns(note)}
    loss.add("synthetic note left out: it comes from a validation or test note", len(leaks))
    return [note for note in documents if not (note.synthetic and note.id in leaks)]
