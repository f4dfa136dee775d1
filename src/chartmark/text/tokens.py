"""Tokens for a batch of texts, as arrays.

A token is a run of letters, a number (with its decimal mark), or any one other character, so
`metformin500mg/day` is five tokens and needs no rule of any one language.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from chartmark.text.characters import DIGIT, LOWER, MARK, NEWLINE, SPACE, SYMBOL, UPPER, describe
from chartmark.text.compiled import Ints, compiled, mix

T = TypeVar("T")

GLUED, SPACED, NEW_LINE = range(3)
"""What stands before a token."""


@compiled
def _token_end(kinds: NDArray[np.uint8], folds: NDArray[np.uint32], start: int) -> int:
    # The text ends in a line break, so looking past a letter or a full stop is safe.
    end, kind = start + 1, kinds[start]
    if kind == DIGIT:
        while kinds[end] == DIGIT or (folds[end] in (44, 46) and kinds[end + 1] == DIGIT):
            end += 1
    elif kind in (LOWER, UPPER):
        while kinds[end] in (LOWER, UPPER, MARK):
            joined = kinds[end] == UPPER and kinds[end - 1] == LOWER and kinds[end + 1] == LOWER
            if joined and kind == LOWER and end - start > 3:
                break  # "dailyContinue", but not "mEq" or "CellCept"
            end += 1
    while kinds[end] == MARK:
        end += 1
    return end


@compiled
def _scan(kinds: NDArray[np.uint8], folds: NDArray[np.uint32]) -> Ints:
    """Rows of start, end, gap, word hash and shape hash, a column for each token."""
    found = np.empty((len(kinds) // 4 + 16, 5), np.int64)
    count, at, gap = 0, 0, NEW_LINE
    while at < len(kinds):
        if kinds[at] in (SPACE, NEWLINE):
            gap = max(gap, NEW_LINE if kinds[at] == NEWLINE else SPACED)
            at += 1
            continue
        end = _token_end(kinds, folds, at)
        word, shape, previous, run = 1, 2, 0, 0
        for position in range(at, end):
            kind = kinds[position]
            if folds[position]:
                word = mix(word, np.int64(folds[position]))
            if kind != MARK:
                run = run + 1 if kind == previous else 1
                if run <= (2 if kind == LOWER else 4):
                    shape = mix(shape, np.int64(folds[position] if kind == SYMBOL else kind))
                previous = int(kind)
        if count == len(found):
            found = np.concatenate((found, np.empty_like(found)))
        found[count, 0], found[count, 1], found[count, 2] = at, end, gap
        found[count, 3], found[count, 4] = word, shape
        count, at, gap = count + 1, end, GLUED
    return np.ascontiguousarray(found[:count].T)


class Tokens:
    """The tokens of several texts laid end to end.

    `starts` and `ends` index the joined characters, in which text `i` begins at
    `text_starts[i]`; its tokens are `bounds[i]` to `bounds[i + 1]`. `words` hashes a token
    without case or accents, and `shapes` hashes its pattern of capitals, digits and symbols.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.kinds, self.folds = describe("\n".join([*texts, ""]))
        self.text_starts: Ints = np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int64)
        self.starts, self.ends, self.gaps, self.words, self.shapes = _scan(self.kinds, self.folds)
        self.bounds: Ints = np.searchsorted(self.starts, self.text_starts)
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.starts)

    def cached(self, key: Hashable, derive: Callable[["Tokens"], T]) -> T:
        """Something derived from the text alone, kept for as long as these tokens are."""
        if key not in self._derived:
            self._derived[key] = derive(self)
        return cast(T, self._derived[key])

    def text_of(self, tokens: Ints) -> Ints:
        """The number of the text that holds each token."""
        return np.searchsorted(self.bounds, tokens, side="right") - 1

    def spans(self, firsts: Ints, lasts: Ints) -> tuple[Ints, Ints, Ints]:
        """Text number, start and end offset of each non-empty, half-open range of tokens."""
        texts = self.text_of(firsts)
        origin = self.text_starts[texts]
        return texts, self.starts[firsts] - origin, self.ends[lasts - 1] - origin

    def covering(self, texts: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The half-open range of tokens that each range of offsets touches."""
        origin = self.text_starts[texts]
        return (
            np.searchsorted(self.ends, origin + starts, side="right"),
            np.searchsorted(self.starts, origin + ends),
        )

    def within(self, texts: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The half-open range of tokens that lie wholly inside each range of offsets."""
        origin = self.text_starts[texts]
        firsts = np.searchsorted(self.starts, origin + starts)
        return firsts, np.maximum(firsts, np.searchsorted(self.ends, origin + ends, side="right"))

    def count_words(self, firsts: Ints, lasts: Ints) -> Ints:
        """Words to read (runs between white space) in each range of tokens."""
        before = self.cached("words", lambda t: np.append(0, np.cumsum(t.gaps != GLUED)))
        inner = before[lasts] - before[np.minimum(firsts + 1, lasts)]
        return cast(Ints, inner + (lasts > firsts))
