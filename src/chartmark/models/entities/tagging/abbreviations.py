"""Short forms that a note defines: "Wilson disease (WD)"."""

import numpy as np
from numpy.typing import NDArray

from chartmark.text import Tokens
from chartmark.text.characters import UPPER
from chartmark.text.compiled import Ints, compiled

_OPENING = ord("(")
_CLOSING = (ord(")"), ord(","), ord(";"))


def short_forms(tokens: Tokens, starts: Ints, ends: Ints) -> Ints:
    """Rows of first and last token of each bracketed word whose capitals the words before hold."""
    return _short_forms(tokens.kinds, tokens.folds, tokens.starts, tokens.ends, starts, ends)


@compiled
def _short_forms(
    kinds: NDArray[np.uint8],
    folds: NDArray[np.uint32],
    lows: Ints,
    highs: Ints,
    starts: Ints,
    ends: Ints,
) -> Ints:
    found = [0][:0]
    for sentence in range(len(starts)):
        end = ends[sentence]
        for bracket in range(starts[sentence] + 1, end - 2):
            if folds[lows[bracket]] != _OPENING:
                continue
            last = bracket + 2
            while (
                last < end and folds[lows[last]] not in _CLOSING and lows[last] == highs[last - 1]
            ):
                last += 1
            low, high = lows[bracket + 1], highs[last - 1]
            if last == end or folds[lows[last]] not in _CLOSING or not 2 <= high - low <= 10:
                continue
            before = folds[lows[max(starts[sentence], bracket - 2 * (high - low) - 2)] : low]
            capitals = held = 0
            for letter in range(low, high):
                if kinds[letter] == UPPER:
                    capitals, held = capitals + 1, held + (folds[letter] in before)
            if 0 < capitals == held:
                found.extend((bracket + 1, last))
    return np.ascontiguousarray(np.array(found).reshape(-1, 2).T)
