"""Hashed features of a token: its spelling, shared by every token of its type, and its context."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chartmark.text import Tokens
from chartmark.text.characters import DIGIT
from chartmark.text.compiled import Ints, compiled, distinct, mix
from chartmark.text.tokens import GLUED

_LONGEST_SPELLING = 40
_EDGE, _NUMBER = 7, 77
"""What stands in, as context, for the edge of the sentence and for any number."""


@dataclass(frozen=True)
class WordTypes:
    """The word types of a batch. Type `i` has `spelling[bounds[i]:bounds[i + 1]]`."""

    types: Ints
    bounds: Ints
    spelling: Ints
    traits: Ints
    """(6, tokens): word, shape, ending, stem, the run of tokens it is glued into, and gap."""


def lexicon(tokens: Tokens) -> WordTypes:
    return tokens.cached("lexicon", _build_lexicon)


def _build_lexicon(tokens: Tokens) -> WordTypes:
    types, examples = distinct(tokens.words * 31 + tokens.shapes)
    bounds, spelling, ends = _spellings(
        tokens.folds,
        tokens.starts[examples],
        tokens.ends[examples],
        tokens.words[examples],
        tokens.shapes[examples],
    )
    runs = _glued_runs(tokens.words, tokens.gaps)
    traits = np.vstack((tokens.words, tokens.shapes, ends.T[:, types], runs, tokens.gaps))
    traits[np.ix_((_WORD, _ENDING, _STEM), tokens.kinds[tokens.starts] == DIGIT)] = _NUMBER
    return WordTypes(types, bounds, spelling, traits)


@compiled
def _spellings(
    folds: NDArray[np.uint32], starts: Ints, ends: Ints, words: Ints, shapes: Ints
) -> tuple[Ints, Ints, Ints]:
    bounds, marks = np.zeros(len(starts) + 1, np.int64), np.empty((len(starts), 2), np.int64)
    keys = np.empty(
        16 * len(starts) + 2 * np.minimum(ends - starts, _LONGEST_SPELLING).sum(), np.int64
    )
    letters, count = np.empty(_LONGEST_SPELLING, np.int64), 0
    for kind in range(len(starts)):
        size = 0
        for at in range(starts[kind], ends[kind]):
            if folds[at] and size < _LONGEST_SPELLING:
                letters[size] = folds[at]
                size += 1
        keys[count], keys[count + 1] = mix(1, words[kind]), mix(2, shapes[kind])
        keys[count + 2] = mix(mix(3, words[kind]), shapes[kind])
        keys[count + 3] = mix(mix(4, min(size, 12)), shapes[kind])
        count += 4
        prefix, suffix = 5, 6
        marks[kind] = words[kind]
        for length in range(1, min(size, 6) + 1):
            prefix, suffix = mix(prefix, letters[length - 1]), mix(suffix, letters[size - length])
            if length == 3:
                marks[kind, 0] = suffix
            if length == 5:
                marks[kind, 1] = prefix
            if length > 1:
                keys[count], keys[count + 1] = prefix, suffix
                count += 2
        for at in range(size - 2):
            key = mix(mix(mix(8, letters[at]), letters[at + 1]), letters[at + 2])
            keys[count] = key
            count += 1
            if at + 3 < size:
                keys[count] = mix(key, letters[at + 3])
                count += 1
        bounds[kind + 1] = count
    return bounds, keys[:count].copy(), marks


@compiled
def _glued_runs(words: Ints, gaps: Ints) -> Ints:
    runs, first, key = np.empty(len(words), np.int64), 0, 9
    for token in range(len(words)):
        key = mix(key, words[token])
        if token + 1 == len(words) or gaps[token + 1] != GLUED:
            runs[first : token + 1] = key if token > first else 0
            first, key = token + 1, 9
    return runs


_WORD, _SHAPE, _ENDING, _STEM, _RUN, _GAP = range(6)

# Each template joins some (trait, place relative to the token) into one feature.
_TEMPLATES = [
    *([(_WORD, at)] for at in (-2, -1, 1, 2)),
    *([(trait, at)] for trait in (_ENDING, _STEM) for at in (-1, 1)),
    *([(_WORD, at), (_WORD, at + 1)] for at in (-2, -1, 0, 1)),
    *([(_WORD, at), (trait, 0)] for trait in (_SHAPE, _ENDING) for at in (-1, 1)),
    [(_WORD, -1), (_WORD, 1)],
    [(_SHAPE, -1), (_GAP, 0)],
    [(_SHAPE, 1), (_GAP, 1)],
    [(_SHAPE, -2), (_SHAPE, -1)],
    [(_SHAPE, 1), (_SHAPE, 2)],
    [(_SHAPE, 1), (_WORD, 2)],
    [(_SHAPE, -1), (_SHAPE, 0), (_SHAPE, 1)],
    [(_GAP, 0), (_SHAPE, 0), (_GAP, 1)],
    [(_RUN, 0)],
]


def context_columns(tokens: Tokens, starts: Ints, ends: Ints) -> Iterator[Ints]:
    """For each template, the key of every token of these sentences."""
    traits = lexicon(tokens).traits
    for template in _TEMPLATES:
        yield _context_keys(np.array(template, np.int64), traits, starts, ends)


@compiled
def _context_keys(template: Ints, traits: Ints, starts: Ints, ends: Ints) -> Ints:
    name = 11
    for number in template.ravel():
        name = mix(name, number)
    keys = np.full((ends - starts).sum(), name, np.int64)
    for part in range(len(template)):
        trait, shift, place = traits[template[part, 0]], template[part, 1], 0
        for sentence in range(len(starts)):
            low, high = starts[sentence], ends[sentence]
            for token in range(low + shift, high + shift):
                keys[place] = mix(keys[place], trait[token] if low <= token < high else _EDGE)
                place += 1
    return keys
