"""Turning the features of sentences into rows of the weight matrix."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chartmark.models.entities.fast.features import context_columns, lexicon
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Bools, Floats, Ints, compiled, distinct, ranges
from chartmark.text.keys import find_keys

FeatureRows = tuple[NDArray[np.int32], Ints, Ints, Ints]
"""Features as rows of the weights, -1 where there is none: (tokens, columns) of context, each
token's word type, and the bounds and rows of each type's spelling."""

_PHRASE_DROPOUT = 0.7
"""A remembered phrase is so strong a clue that, always present, it would starve the others."""
_PHRASE_MARKS = 3
"""The rows of `marks`, at its top, that tell of remembered phrases."""


def find_features(
    table: Ints, tokens: Tokens, starts: Ints, ends: Ints, marks: Ints
) -> FeatureRows:
    """The rows that a trained model has for these sentences."""
    words = lexicon(tokens)
    columns = [
        find_keys(table, keys).astype(np.int32) for keys, _ in _columns(tokens, starts, ends, marks)
    ]
    types = words.types[ranges(starts, ends)]
    return np.column_stack(columns), types, words.bounds, find_keys(table, words.spelling)


def number_features(
    corpus: Corpus, starts: Ints, ends: Ints, marks: Ints, rate: float
) -> tuple[FeatureRows, Ints, Floats, Bools]:
    """Give a row to each spelling feature of the training text, and each other that recurs.

    Also returns each row's key, its dropout, and whether only one note has it.
    """
    tokens = corpus.tokens
    words, at = lexicon(tokens), ranges(starts, ends)
    used, types = np.unique(words.types[at], return_inverse=True)
    lows, highs = words.bounds[used], words.bounds[used + 1]
    spelt = words.spelling[ranges(lows, highs)]
    spelling, examples = distinct(spelt)
    keys, rates, context = [spelt[examples]], [rate], []
    for column, is_phrase in _columns(tokens, starts, ends, marks):
        numbers, examples = distinct(column)
        recurs = np.bincount(numbers) > 1
        places = np.where(recurs, sum(map(len, keys)) + np.cumsum(recurs) - 1, -1)
        context.append(places.astype(np.int32)[numbers])
        keys.append(column[examples[recurs]])
        rates.append(_PHRASE_DROPOUT if is_phrase else rate)
    rows = (np.column_stack(context), types, np.append(0, np.cumsum(highs - lows)), spelling)
    dropout = np.repeat(np.array(rates, np.float32), [len(group) for group in keys])
    local = _in_one_note(rows, corpus.origin_of(at), len(dropout))
    return rows, np.concatenate(keys), dropout, local


def _columns(tokens: Tokens, starts: Ints, ends: Ints, marks: Ints) -> Iterator[tuple[Ints, bool]]:
    for column in context_columns(tokens, starts, ends):
        yield column, False
    at = ranges(starts, ends)
    for number, mark in enumerate(marks):
        yield mark[at], number < _PHRASE_MARKS


@compiled
def _in_one_note(rows: FeatureRows, notes: Ints, count: int) -> Bools:
    context, types, bounds, spelling = rows
    home = np.full(count + 1, -1)  # The spare last place takes the rows that are -1.
    for token in range(len(types)):
        note, kind = notes[token], types[token]
        for row in context[token]:
            home[row] = note if home[row] in (-1, note) else -2
        for row in spelling[bounds[kind] : bounds[kind + 1]]:
            home[row] = note if home[row] in (-1, note) else -2
    # With a single note to learn from, hiding what is its own would hide everything.
    return (home[:count] >= 0) & bool(notes.min() != notes.max())
