"""A vector for each word, and its two files."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Final
from zipfile import BadZipFile

import numpy as np

from chartmark.core import InputError
from chartmark.embeddings.geometry import CLUSTERS, cluster, to_unit
from chartmark.embeddings.ngrams import Ngrams
from chartmark.text.compiled import Floats, Ints

MOST_WORDS: Final = 300_000
"""Of a larger vocabulary the commonest are kept."""
_NAMES, _ARRAYS = "vectors.json", "vectors.npz"


def word_key(written: str) -> str:
    """The form under which a word is looked up."""
    return unicodedata.normalize("NFC", written.lower())


@contextmanager
def intact(folder: Path, *faults: type[Exception]) -> Iterator[None]:
    """Wraps the reading of our own files, so that any flaw in them gives one clear error."""
    faults += (FileNotFoundError, EOFError, BadZipFile, KeyError, TypeError, ValueError)
    try:
        yield
    except faults:
        cause = "A file of these embeddings is missing or damaged"
        raise InputError(folder, None, cause, "Copy the folder again") from None


class Vectors:
    """`words` are in lower case, commonest first. Rows of `matrix` are centred and of length one.

    Every value fits 16 bits, so saving and loading changes nothing.
    """

    def __init__(
        self, words: list[str], matrix: Floats, centre: Floats, ngrams: Ngrams | None = None
    ) -> None:
        self.words, self.matrix, self.width = words, matrix, int(matrix.shape[1])
        self._centre, self._ngrams = centre, ngrams

    @classmethod
    def from_raw(cls, words: list[str], raw: Floats, ngrams: Ngrams | None = None) -> "Vectors":
        """Take vectors as a method learned them. `raw` is changed in place."""
        centre = to_unit(raw).mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(words, _centred(raw, centre), centre, ngrams)

    @cached_property
    def clusters(self) -> Ints:
        """(words, 3): the cluster of each word among about 64, 256 and 1,024."""
        return cluster(self.matrix)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows(self, words: Sequence[str]) -> Ints:
        """The row of each word as written, or -1."""
        return np.array([self._rows.get(word_key(word), -1) for word in words], np.int64)

    def of(self, words: Sequence[str]) -> Floats:
        """The vector of each word as written. An unknown one is built from n-grams, or is zero."""
        rows = self.rows(words)
        found, unknown = self.matrix[rows], np.flatnonzero(rows < 0).tolist()
        found[unknown] = 0
        if self._ngrams and unknown:
            sums = np.stack([self._ngrams.sum_of(word_key(words[place])) for place in unknown])
            found[unknown] = _centred(to_unit(sums), self._centre)
        return found

    def save(self, folder: Path) -> None:
        names: dict[str, object] = {"words": self.words}
        arrays: dict[str, Any] = {
            "matrix": self.matrix.astype(np.float16),
            "centre": self._centre,
            "clusters": self.clusters.astype(np.int16),
        }
        if ngrams := self._ngrams:
            names |= {"ngrams": ngrams.names, "sizes": [ngrams.shortest, ngrams.longest]}
            arrays["ngrams"] = ngrams.matrix
        (folder / _NAMES).write_text(json.dumps(names), encoding="ascii")
        np.savez(folder / _ARRAYS, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        with intact(folder), (folder / _ARRAYS).open("rb") as file, np.load(file) as arrays:
            names, centre = json.loads((folder / _NAMES).read_bytes()), arrays["centre"]
            words, ngrams = list(names["words"]), None
            if "ngrams" in names:
                table = arrays["ngrams"].reshape(len(names["ngrams"]), len(centre))
                ngrams = Ngrams(names["ngrams"], table, *map(int, names["sizes"]))
            matrix = arrays["matrix"].reshape(len(words), len(centre)).astype(np.float32)
            vectors = cls(words, matrix, centre, ngrams)
            clusters = arrays["clusters"].reshape(len(words), len(CLUSTERS))
            vectors.clusters = clusters.astype(np.int64)
        return vectors


def _centred(units: Floats, centre: Floats) -> Floats:
    np.subtract(units, centre, out=units, where=units.any(axis=1, keepdims=True))
    units[:] = to_unit(units).astype(np.float16)
    return units
