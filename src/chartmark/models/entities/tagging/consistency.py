"""Making a note agree with itself: a name means the same wherever the note uses it."""

import numpy as np

from chartmark.models.entities.tagging.phrases import (
    LONGEST_PHRASE,
    occurrences,
    phrase_keys,
    prefix_keys,
)
from chartmark.models.entities.tagging.spans import span_numbers
from chartmark.text import Tokens
from chartmark.text.characters import UPPER
from chartmark.text.compiled import SPREAD, Bools, Doubles, Ints, compiled, distinct
from chartmark.text.keys import find_keys, index_keys

_LIKELY = 0.3
"""A name this likely in one place is looked for in the rest of its note."""


def harmonise(spans: Doubles, tokens: Tokens, starts: Ints, ends: Ints, shorts: Ints) -> Doubles:
    """Move each span's probability halfway to that of the same words elsewhere in its note, and
    a short form's towards that of the name before its brackets.

    Takes and returns rows of first token, last token, label and probability.
    """
    words = tokens.cached("words by note", _words_by_note)
    defined = _long_forms(shorts, spans)
    names = np.hstack((spans, defined))
    # In a row of dots or dashes, every beginning of a long name would be found at every token.
    sought = (names[3] > _LIKELY) & (names[1] - names[0] <= LONGEST_PHRASE)
    spans = np.hstack((spans, _repeats(names[:, sought], words, starts, ends)))
    spans = spans[:, np.unique(span_numbers(spans), return_index=True)[1]]
    (firsts, lasts, labels), own = spans[:3].astype(np.int64), spans[3]

    # Words inside a longer entity say nothing about the same words standing alone.
    free = np.flatnonzero(~_swallowed(len(tokens), firsts, lasts, own))
    phrases = phrase_keys(words, firsts[free], lasts[free])
    name, examples = distinct(phrases + labels[free])
    peak = np.zeros(len(examples))
    np.maximum.at(peak, name, own[free])
    mean = np.bincount(name, own[free]) / np.bincount(name)
    own[free] = 0.5 * own[free] + (0.2 * peak + 0.3 * mean)[name]

    keys = phrase_keys(words, shorts[0], shorts[1])
    once = distinct(keys)[1]
    found = find_keys(index_keys(keys[once]), phrases)
    at, (_, _, label, expected) = free[found >= 0], defined[:, once[found[found >= 0]]]
    # A short form rises less than it falls, since its letters may also name something else.
    change = expected * (label == labels[at]) - own[at]
    own[at] += np.where(change > 0, 0.3, 0.5) * change
    return spans


def _words_by_note(tokens: Tokens) -> Ints:
    """Word hashes that differ from note to note, so that no note influences another, and that
    keep an acronym apart from a plain word ("ALL" and "all").
    """
    notes = np.repeat(np.arange(len(tokens.bounds) - 1), np.diff(tokens.bounds))
    capitals = tokens.shapes * (tokens.kinds[tokens.ends - 1] == UPPER)
    return np.asarray(tokens.words + capitals + notes * SPREAD)


def _long_forms(shorts: Ints, spans: Doubles) -> Doubles:
    """Each short form as a span with the label and probability of what ends at its bracket."""
    lasts, labels = spans[1:3].astype(np.int64)
    brackets = np.append(shorts[0] - 1, np.iinfo(np.int64).max)
    short = np.searchsorted(brackets, lasts)
    before = brackets[short] == lasts
    votes = np.zeros((shorts.shape[1], labels.max(initial=0) + 1))
    np.add.at(votes, (short[before], labels[before]), spans[3, before])
    return np.vstack((shorts, votes.argmax(axis=1), np.minimum(votes.max(axis=1), 1.0)))


def _repeats(names: Doubles, words: Ints, starts: Ints, ends: Ints) -> Doubles:
    """Every place where the words of a name stand, with its likeliest label and probability 0."""
    firsts, lasts, labels = names[:3, np.argsort(-names[3], kind="stable")].astype(np.int64)
    prefixes = prefix_keys(words, firsts, lasts)
    numbers, examples = distinct(prefixes)
    whole, likeliest = np.unique(numbers[np.cumsum(lasts - firsts) - 1], return_index=True)
    label_of = np.full(len(examples), -1)
    label_of[whole] = labels[likeliest]
    lows, highs, rows = occurrences(index_keys(prefixes[examples]), words, starts, ends)
    return np.vstack((lows, highs, label_of[rows], np.zeros(len(rows))))[:, label_of[rows] >= 0]


@compiled
def _swallowed(size: int, firsts: Ints, lasts: Ints, probabilities: Doubles) -> Bools:
    """Whether an entity more likely than not runs across either edge of each span."""
    across = np.zeros(size + 1)
    for span in range(len(firsts)):
        across[firsts[span] + 1 : lasts[span]] += probabilities[span]
    return (across[firsts] > 0.5) | (across[lasts] > 0.5)
