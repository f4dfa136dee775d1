"""What entity models share in their use of term lists."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from chartmark.distant import Dictionary, Matches
from chartmark.distant.scanning import range_keys
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Ints, ranges
from chartmark.text.tags import Supervision

LISTED: Final = 0.6
"""The probability of a match: worth suggesting, and worth asking about."""


def match_keys(tokens: Tokens, found: Matches) -> Ints:
    """Equal for matches of the same words and label, in any dictionary."""
    return range_keys(tokens.words, found.firsts, found.lasts) + found.labels


def rejected_keys(tokens: Tokens, found: Matches, known: Supervision) -> Ints:
    """The keys of the terms that annotators left unmarked more often than they marked them."""
    marked = np.zeros((len(tokens), known.unknown.shape[1]), np.bool_)
    marked[
        ranges(known.firsts, known.lasts), np.repeat(known.labels, known.lasts - known.firsts)
    ] = 1
    # Part of a longer entity with the same label is no rejection.
    accepted = marked[found.firsts, found.labels] | marked[found.lasts - 1, found.labels]
    checked = ~known.unknown[known.states[found.firsts], found.labels]
    keys, term = np.unique(match_keys(tokens, found), return_inverse=True)
    return keys[np.bincount(term, np.where(accepted, 1, -1 * checked), len(keys)) < 0]


def in_sentences(found: Matches, corpus: Corpus, sentences: Ints) -> Matches:
    """The matches that start and end in these sentences."""
    asked = np.zeros(len(corpus.sentences), np.bool_)
    asked[sentences] = True
    ends = asked[corpus.sentence_of(found.firsts)], asked[corpus.sentence_of(found.lasts - 1)]
    return found.take(ends[0] & ends[1])


def span_codes(
    dictionary: Dictionary, tokens: Tokens, labels: Sequence[str], spans: Ints
) -> list[str | None]:
    """The code of each span (rows of first token, last token and label) that is a listed term."""
    found = dictionary.find(tokens, labels)
    places = zip(found.firsts.tolist(), found.lasts.tolist(), found.labels.tolist(), strict=True)
    codes = dict(zip(places, dictionary.codes(found.entries), strict=True))
    return [codes.get((first, last, label)) for first, last, label in spans.T.tolist()]
