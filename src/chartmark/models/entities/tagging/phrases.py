"""A memory of the phrases that were entities in training, and of how reliably."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Ints, compiled, distinct, mix, ranges
from chartmark.text.keys import find_key, index_keys
from chartmark.text.tags import BEGIN, END, INSIDE, SINGLE, Supervision

LONGEST_PHRASE = 12


@compiled
def phrase_keys(words: Ints, firsts: Ints, lasts: Ints) -> Ints:
    keys = np.full(len(firsts), 13, np.int64)
    for span in range(len(firsts)):
        for token in range(firsts[span], lasts[span]):
            keys[span] = mix(keys[span], words[token])
    return keys


@compiled
def prefix_keys(words: Ints, firsts: Ints, lasts: Ints) -> Ints:
    keys, count = np.empty((lasts - firsts).sum(), np.int64), 0
    for span in range(len(firsts)):
        key = 13
        for token in range(firsts[span], lasts[span]):
            key = keys[count] = mix(key, words[token])
            count += 1
    return keys


@compiled
def occurrences(table: Ints, words: Ints, starts: Ints, ends: Ints) -> Ints:
    """(first, last, row) of each phrase or phrase beginning in the table, within each range."""
    found = [0][:0]
    for part in range(len(starts)):
        for first in range(starts[part], ends[part]):
            key = 13
            for token in range(first, ends[part]):
                key = mix(key, words[token])
                row = find_key(table, key)
                if row < 0:
                    break
                found.extend((first, token + 1, row))
    return np.ascontiguousarray(np.array(found).reshape(-1, 3).T)


@compiled
def _mark(shapes: Ints, firsts: Ints, lasts: Ints, labels: Ints, hits: Ints, seen: Ints) -> Ints:
    """Four keys for each token: three for the longest and the shortest remembered entity that
    holds it, and one for how familiar its word is.
    """
    size = len(shapes)
    keys, lengths = np.zeros((4, size), np.int64), np.zeros((2, size), np.int64)
    for kind in range(3):
        keys[kind] = mix(19, kind)
    for span in range(len(firsts)):
        first, last = firsts[span], lasts[span]
        if last - first == 1:
            keys[3, first] = (seen[span] > 0) + (seen[span] > 2) + (seen[span] > 10)
        if hits[span] <= 0:
            continue
        grade = min(3, int(4 * hits[span] / (max(seen[span], hits[span]) + 0.7)))
        for token in range(first, last):
            position = BEGIN if token == first else END if token == last - 1 else INSIDE
            key = mix(mix(17, labels[span]), SINGLE if last - first == 1 else position)
            if last - first > lengths[0, token]:
                lengths[0, token] = last - first
                keys[0, token] = mix(key, grade)
                keys[2, token] = mix(key, 99)
            if not lengths[1, token] or last - first < lengths[1, token]:
                lengths[1, token] = last - first
                keys[1, token] = mix(key, 10 + grade)
    for token in range(size):
        keys[3, token] = mix(mix(23, keys[3, token]), shapes[token])
    return keys


@dataclass(frozen=True)
class Phrases:
    keys: Ints
    """Every entity's words, every beginning of them, and every single word."""
    labels: Ints
    hits: Ints
    """Times that it was an entity with its commonest label."""
    seen: Ints

    @cached_property
    def _table(self) -> Ints:
        return index_keys(self.keys)

    def arrays(self) -> tuple[Ints, Ints, Ints, Ints]:
        return self.keys, self.labels, self.hits, self.seen

    def marks(self, tokens: Tokens, starts: Ints, ends: Ints) -> Ints:
        firsts, lasts, rows = occurrences(self._table, tokens.words, starts, ends)
        return _mark(
            tokens.shapes, firsts, lasts, self.labels[rows], self.hits[rows], self.seen[rows]
        )


def remember(corpus: Corpus, known: Supervision, starts: Ints, ends: Ints) -> tuple[Phrases, Ints]:
    """The memory, and its marks on the training text as if each note had been left out of it.

    Marks that counted a note's own entities would be trusted far more than they deserve.
    """
    tokens = corpus.tokens
    short = known.lasts - known.firsts <= LONGEST_PHRASE
    firsts, lasts, labels = known.firsts[short], known.lasts[short], known.labels[short]
    at = ranges(starts, ends)
    prefixes = prefix_keys(tokens.words, np.append(firsts, at), np.append(lasts, at + 1))
    numbers, examples = distinct(prefixes)
    keys, rows = prefixes[examples], numbers[np.cumsum(lasts - firsts) - 1]
    votes = np.zeros((len(keys), known.unknown.shape[1]), np.int64)
    np.add.at(votes, (rows, labels), 1)
    best, hits = votes.argmax(axis=1), votes.max(axis=1)

    lows, highs, found = occurrences(index_keys(keys), tokens.words, starts, ends)
    checked = ~known.unknown[known.states[lows], best[found]] | (hits[found] == 0)
    seen = np.bincount(found[checked], minlength=len(keys))
    agreeing = labels == best[rows]
    in_note = corpus.origin_of(np.append(lows, firsts[agreeing])) * len(keys)
    _, group = np.unique(in_note + np.append(found, rows[agreeing]), return_inverse=True)
    own, entity = group[: len(found)], group[len(found) :]
    own_seen = np.bincount(own[checked], minlength=len(group))[own]
    own_hits = np.bincount(entity, minlength=len(group))[own]
    marks = _mark(
        tokens.shapes, lows, highs, best[found], hits[found] - own_hits, seen[found] - own_seen
    )
    return Phrases(keys, best, hits, seen), marks
