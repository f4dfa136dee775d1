"""Passages: the few sentences that are read and confirmed together."""

from typing import Final

import numpy as np

from chartmark.text.characters import DIGIT
from chartmark.text.compiled import Bools, Ints, compiled, mix
from chartmark.text.corpus import Corpus
from chartmark.text.tokens import Tokens

FEWEST_WORDS: Final = 5
"""A heading or a list number is not worth a passage of its own."""


def passages(corpus: Corpus, distance: int) -> Ints:
    """Passage `i` is tokens `result[i]` to `result[i + 1]`, long enough for the distance."""
    bounds = corpus.sentences
    words = corpus.tokens.count_words(bounds[:-1], bounds[1:])
    return bounds[_openers(words, np.isin(bounds, corpus.tokens.bounds), distance + 1)]


@compiled
def _openers(words: Ints, new_note: Bools, sentences: int) -> Bools:
    opens, held, read = new_note.copy(), 0, 0
    for sentence in range(len(words)):
        if new_note[sentence] or (held >= sentences and read >= FEWEST_WORDS):
            opens[sentence], held, read = True, 0, 0
        held, read = held + 1, read + words[sentence]
    return opens


def fingerprints(tokens: Tokens, firsts: Ints, lasts: Ints) -> Ints:
    """Equal for ranges of tokens that differ only in case, accents, spacing and stops.

    A looser match would merge "no rash" with "rash", or 5 mg with 50 mg.
    """
    return _fingerprints(tokens.words, tokens.cached("stops", _stops), firsts, lasts)


def _stops(tokens: Tokens) -> Bools:
    # The stop in ".5 mg" is part of the number.
    marks = np.isin(tokens.folds[tokens.starts], [*map(ord, ".,;:")])
    return np.asarray(marks & (tokens.kinds[tokens.ends] != DIGIT))


@compiled
def _fingerprints(words: Ints, skipped: Bools, firsts: Ints, lasts: Ints) -> Ints:
    keys = np.zeros(len(firsts), np.int64)
    for span in range(len(firsts)):
        for token in range(firsts[span], lasts[span]):
            if not skipped[token]:
                keys[span] = mix(keys[span], words[token])
    return keys
