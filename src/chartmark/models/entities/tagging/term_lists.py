"""Term lists as features, and as a stand-in for labels that have too few examples."""

import zlib

import numpy as np

from chartmark.distant import Dictionary, Matches
from chartmark.models.entities.listed import LISTED
from chartmark.text import Corpus
from chartmark.text.compiled import SPREAD, Bools, Doubles, Ints, ranges

ENOUGH = 20
"""Confirmed examples of a label after which the model judges its listed terms for itself."""


def term_marks(dictionary: Dictionary | None, corpus: Corpus, training: bool) -> list[Ints]:
    """Keys for each token: where it stands in a term of each list, alone and with its shape.

    Every name swapped into synthetic text is listed, which would teach a model that no other word
    is a name. So in training, every other synthetic note is shown as if nothing in it were listed.
    """
    if not dictionary:
        return []
    tokens = corpus.tokens
    marks, every = np.full(len(tokens), 37), dictionary.find(tokens)
    if training:
        every = every.take(
            ~corpus.is_synthetic(every.firsts) | (tokens.text_of(every.firsts) % 2 > 0)
        )
    for number, label in enumerate(dictionary.labels):
        found = every.take(every.labels == number).longest()
        places = np.zeros(len(tokens), np.int64)
        places[ranges(found.firsts, found.lasts)] = 1
        places[found.firsts] += 1
        places[found.lasts - 1] += 2
        # By name, so that adding a list leaves the features of the others as they were.
        marks += places * zlib.crc32(label.encode()) * SPREAD
    return [marks, marks + tokens.shapes]


def with_matches(spans: Doubles, found: Matches, size: int, threshold: float) -> Doubles:
    """Add matches to rows of first token, last token, label, probability and chosen.

    Where a match and a chosen span overlap, the likelier stays chosen.
    """
    firsts, lasts = spans[:2].astype(np.int64)
    sure = (spans[4] > 0) & (spans[3] > LISTED)
    chosen = ~_overlap(found.firsts, found.lasts, firsts[sure], lasts[sure], size)
    chosen &= threshold <= LISTED
    spans[4, _overlap(firsts, lasts, found.firsts[chosen], found.lasts[chosen], size)] = 0
    # A match that lost is still a doubt, but less than even.
    added = (found.firsts, found.lasts, found.labels, np.where(chosen, LISTED, 1 - LISTED), chosen)
    return np.hstack((spans, np.vstack(added)))


def _overlap(firsts: Ints, lasts: Ints, lows: Ints, highs: Ints, size: int) -> Bools:
    """Whether each range of tokens shares one with any of the other ranges."""
    taken = np.zeros(size + 1, np.int64)
    taken[ranges(lows, highs) + 1] = 1
    taken = np.cumsum(taken)
    return np.asarray(taken[lasts] > taken[firsts])
