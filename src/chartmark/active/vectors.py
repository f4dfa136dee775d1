"""Points that stand for examples, for a strategy that measures how alike they are."""

from typing import Final

import numpy as np

from chartmark.active.examples import Examples
from chartmark.models import Pipeline
from chartmark.text import Tokens
from chartmark.text.compiled import Floats, Ints, compiled, distinct, mix

_WIDTH: Final = 64
_AROUND: Final = 3
"""Tokens on either side of a pair that count towards it."""


def vectors(examples: Examples, pipeline: Pipeline) -> Floats:
    """A pair model's own features if it has any, or else a random projection of the words."""
    pairs, tokens = examples.pairs, examples.corpus.tokens
    firsts, lasts = examples.firsts, examples.lasts
    if pairs is not None:
        if own := getattr(pipeline.relations, "features", None):
            return np.asarray(own(pairs), np.float32)
        mentions = pairs.corpus.mentions
        firsts = np.maximum(firsts, mentions.firsts[pairs.firsts] - _AROUND)
        lasts = np.minimum(lasts, mentions.lasts[pairs.seconds] + _AROUND)
    found = _project(tokens.words, tokens.cached("rarity", _rarity), firsts, lasts)
    return np.asarray(found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9))


def _rarity(tokens: Tokens) -> Floats:
    word = distinct(tokens.words)[0]
    return np.asarray(np.log1p(len(word) / np.bincount(word))[word], np.float32)


@compiled
def _project(words: Ints, weights: Floats, firsts: Ints, lasts: Ints) -> Floats:
    """The bits of a word's hash are the signs of its random vector."""
    found = np.zeros((len(firsts), _WIDTH), np.float32)
    for row in range(len(firsts)):
        for token in range(firsts[row], lasts[row]):
            bits = mix(words[token], 1)
            for column in range(_WIDTH):
                found[row, column] += weights[token] * np.float32(2 * ((bits >> column) & 1) - 1)
    return found
