"""fastText's character n-grams, which give a vector to a word that was never seen."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Floats, Ints

MOST_NGRAMS: Final = 150_000
_LONGEST_WORD: Final = 100


def ngrams_of(word: str, shortest: int, longest: int) -> list[str]:
    marked = f"<{word[:_LONGEST_WORD]}>"
    found = list(marked[1:-1]) if shortest <= 1 <= longest else []
    for size in range(max(shortest, 2), min(longest, len(marked)) + 1):
        found += [marked[at : at + size] for at in range(len(marked) - size + 1)]
    return found


def buckets_of(ngrams: Sequence[str], buckets: int) -> Ints:
    """fastText's hash: FNV-1a over UTF-8, with each byte taken as signed."""
    encoded = np.array([ngram.encode(errors="surrogatepass") for ngram in ngrams], np.bytes_)
    hashes = np.full(len(encoded), 2166136261, np.uint32)
    for column in encoded.view(np.int8).reshape(len(encoded), encoded.itemsize).T:
        hashes = np.where(column, (hashes ^ column.astype(np.uint32)) * 16777619, hashes)
    return hashes.astype(np.int64) % buckets


class NgramUses:
    """The n-grams of a vocabulary: word `words[i]` holds `names[ngrams[i]]`."""

    def __init__(self, vocabulary: Sequence[str], shortest: int, longest: int) -> None:
        numbers: dict[str, int] = {}
        uses, counts = array("q"), []
        for word in vocabulary:
            found = ngrams_of(word, shortest, longest)
            uses.extend([numbers.setdefault(ngram, len(numbers)) for ngram in found])
            counts.append(len(found))
        self.names = list(numbers)
        self.ngrams: Ints = np.array(uses, np.int64)
        self.words: Ints = np.repeat(np.arange(len(vocabulary)), counts)

    def most_shared(self) -> list[str]:
        """Those worth keeping: held by the most words, and then by the commonest."""
        order = np.argsort(-np.bincount(self.ngrams), kind="stable")[:MOST_NGRAMS]
        return [self.names[number] for number in order]


@dataclass(frozen=True)
class Ngrams:
    """Kept by name and not by hash, so an n-gram that was never seen adds no noise."""

    names: list[str]
    matrix: NDArray[np.float16]
    shortest: int
    longest: int

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def sum_of(self, word: str) -> Floats:
        found = ngrams_of(word, self.shortest, self.longest)
        rows = [self._rows[ngram] for ngram in found if ngram in self._rows]
        return np.asarray(self.matrix[rows].sum(axis=0, dtype=np.float32))
