"""Which mentions form a list. Only punctuation is assumed; the joining words come from the data."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from chartmark.text import Corpus
from chartmark.text.characters import SYMBOL
from chartmark.text.compiled import Bools, Ints, compiled

_COMMAS: Final = [ord(mark) for mark in ",、،"]
_LIST_MARKS: Final = _COMMAS + [ord(mark) for mark in "/()[]+&"]
_OPENERS: Final = (ord("("), ord("["))
_CLOSERS: Final = (ord(")"), ord("]"))
_LONGEST_ASIDE: Final = 40
_LONGEST_LINK: Final = 5


def list_words(corpus: Corpus, types: Ints) -> Ints:
    """The words that close lists in this corpus, found as the X of "A, B X C" and "A, B, X C"."""
    tokens, mentions = corpus.tokens, corpus.mentions
    starts, ends = mentions.lasts[:-1], mentions.firsts[1:]
    comma = np.isin(tokens.folds[tokens.starts[np.minimum(starts, ends)]], _COMMAS)
    alike = types[:-1] == types[1:]
    listed = alike & comma & (ends - starts == 1)
    closing = alike & (ends - starts == 1 + comma)
    last = ends[1:][listed[:-1] & closing[1:]] - 1
    last = last[tokens.kinds[tokens.starts[last]] != SYMBOL]
    words, counts = np.unique(tokens.words[last], return_counts=True)
    return np.asarray(words[counts >= max(3, 0.03 * len(last))], np.int64)


def find_lists(corpus: Corpus, sentences: Ints, joiners: Ints) -> tuple[Bools, Ints]:
    """For each mention, whether it starts a list (if only of one), and the token after it and
    after any aside in brackets that follows it. Overlapping mentions share a list.
    """
    tokens, mentions = corpus.tokens, corpus.mentions
    initials = tokens.folds[tokens.starts]
    limits = np.minimum(corpus.sentences[sentences + 1], mentions.lasts + _LONGEST_ASIDE)
    reaches = _past_brackets(initials, mentions.lasts, limits)
    joining = np.isin(tokens.words, joiners)
    separates = np.isin(initials, _COMMAS) | joining
    others = np.append(0, np.cumsum(~(np.isin(initials, _LIST_MARKS) | joining)))
    starts, ends = np.maximum.accumulate(reaches)[:-1], mentions.firsts[1:]
    bare = others[ends] == others[starts]
    # A list may hold something that is no entity: "A, grapefruit juice, B".
    fenced = separates[np.minimum(starts, ends)] & separates[ends - 1]
    listed = (ends > starts) & (ends - starts <= _LONGEST_LINK) & (bare | fenced)
    leads = np.ones(len(mentions), np.bool_)
    leads[1:] = ~((listed & (np.diff(sentences) == 0)) | (ends < starts))
    return leads, reaches


@compiled
def _past_brackets(initials: NDArray[np.uint32], lasts: Ints, limits: Ints) -> Ints:
    reaches = lasts.copy()
    for mention in range(len(lasts)):
        depth = 0
        for token in range(lasts[mention], limits[mention]):
            depth += (initials[token] in _OPENERS) - (initials[token] in _CLOSERS)
            if depth <= 0:
                if token > lasts[mention]:
                    reaches[mention] = token + 1
                break
    return reaches
