"""The compiled loops that find terms: a walk down a trie of token hashes.

The trie is a bit set of the hashes of every term's beginnings. A stray bit costs one more step
and never a wrong match, since each candidate's whole hash is then looked up. Saved dictionaries
depend on these hashes.
"""

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Bools, Ints, compiled, mix

Bits = NDArray[np.uint8]

_ROOT, _WHOLE = 29, 31


@compiled
def running_keys(values: Ints, firsts: Ints, lasts: Ints) -> Ints:
    """The hash of every beginning of each range, one range after another."""
    keys, count = np.empty((lasts - firsts).sum(), np.int64), 0
    for span in range(len(firsts)):
        key = _ROOT
        for token in range(firsts[span], lasts[span]):
            key = keys[count] = mix(key, values[token])
            count += 1
    return keys


def range_keys(values: Ints, firsts: Ints, lasts: Ints) -> Ints:
    """The hash of each non-empty range."""
    return np.asarray(running_keys(values, firsts, lasts)[np.cumsum(lasts - firsts) - 1])


@compiled
def build_trie(beginnings: Ints, wholes: Ints) -> Bits:
    size = 64
    while size < 2 * (len(beginnings) + len(wholes)):
        size *= 2
    bits = np.zeros(size, np.uint8)
    for key in beginnings:
        bits[(key >> 3) & (size - 1)] |= 1 << (key & 7)
    for whole in wholes:
        key = mix(whole, _WHOLE)
        bits[(key >> 3) & (size - 1)] |= 1 << (key & 7)
    return bits


@compiled
def _holds(bits: Bits, key: int) -> bool:
    return bool((bits[(key >> 3) & (len(bits) - 1)] >> (key & 7)) & 1)


@compiled
def walk(bits: Bits, words: Ints, bounds: Ints) -> Ints:
    """Rows of first and last token of each range within one text that may be a term."""
    found = [0][:0]
    for text in range(len(bounds) - 1):
        for first in range(bounds[text], bounds[text + 1]):
            key = _ROOT
            for token in range(first, bounds[text + 1]):
                key = mix(key, words[token])
                if not _holds(bits, key):
                    break
                if _holds(bits, mix(key, _WHOLE)):
                    found.extend((first, token + 1))
    return np.ascontiguousarray(np.array(found).reshape(-1, 2).T)


@compiled
def first_come(firsts: Ints, lasts: Ints) -> Bools:
    """Take ranges, sorted by first token, leaving each that overlaps one taken."""
    taken, end = np.zeros(len(firsts), np.bool_), 0
    for span in range(len(firsts)):
        if firsts[span] >= end:
            taken[span], end = True, lasts[span]
    return taken
