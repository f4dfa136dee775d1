"""A corpus as a sequence of items: its words, with each mention or list of mentions as one.

In "A, B and C inhibit D" all of A, B and C then stand right before "inhibit".
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.text import Corpus, Tokens
from chartmark.text.characters import DIGIT, SYMBOL
from chartmark.text.compiled import Bools, Ints, compiled, mix, ranges

STEM_LENGTH: Final = 5
MENTION: Final = 7
"""The word that stands for any mention or list."""

_LIST_MARKS: Final = [ord(mark) for mark in ",/()[]+&、،"]
_COMMAS: Final = [ord(mark) for mark in ",、،"]
_LONGEST_LINK: Final = 5


class Layout(NamedTuple):
    """Arrays by token, by item and by mention. Ranges are half-open."""

    token_words: Ints
    token_stems: Ints

    words: Ints
    stems: Ints
    typed: Ints
    """The stem, or for a mention its label."""
    minor: Bools
    """Punctuation, mentions and short words: the frame of a sentence in most languages."""
    sizes: Ints
    """Mentions in the item."""

    types: Ints
    firsts: Ints
    lasts: Ints
    names: Ints
    items: Ints
    places: Ints
    """Mentions before this one in its item."""
    opens: Ints
    closes: Ints
    """The items of the mention's sentence are `opens` to `closes`."""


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


def lay_out(corpus: Corpus, types: Ints, joiners: Ints) -> Layout:
    tokens, mentions = corpus.tokens, corpus.mentions
    firsts, lasts = mentions.firsts, mentions.lasts
    words, stems = tokens.cached("relation stems", _words_and_stems)
    leads = _leads(corpus, types, joiners)
    heads = np.flatnonzero(leads)
    group = np.cumsum(leads) - 1
    starts_item = np.ones(len(tokens), np.bool_)
    if len(heads):
        starts_item[ranges(firsts[heads] + 1, np.maximum.reduceat(lasts, heads))] = False
    kept = np.flatnonzero(starts_item)
    items = np.searchsorted(kept, firsts, side="right") - 1
    sizes = np.bincount(items, minlength=len(kept))
    blind = sizes > 0
    typed = stems[kept]
    typed[items[heads]] = MENTION + 2 + types[heads]
    sentence = corpus.sentence_of(firsts)
    return Layout(
        token_words=words,
        token_stems=stems,
        words=np.where(blind, MENTION, words[kept]),
        stems=np.where(blind, MENTION, stems[kept]),
        typed=typed,
        minor=blind | (tokens.ends[kept] - tokens.starts[kept] <= 4),
        sizes=sizes,
        types=types,
        firsts=firsts,
        lasts=lasts,
        names=_names(tokens.words, firsts, lasts),
        items=items,
        places=np.arange(len(items)) - heads[group],
        opens=np.searchsorted(kept, corpus.sentences[sentence]),
        closes=np.searchsorted(kept, corpus.sentences[sentence + 1]),
    )


def _leads(corpus: Corpus, types: Ints, joiners: Ints) -> Bools:
    """Whether each mention starts an item, rather than overlapping or continuing the last one."""
    tokens, mentions = corpus.tokens, corpus.mentions
    initials = tokens.folds[tokens.starts]
    joining = np.isin(tokens.words, joiners)
    separates = np.isin(initials, _COMMAS) | joining
    others = np.append(0, np.cumsum(~(np.isin(initials, _LIST_MARKS) | joining)))
    starts, ends = np.maximum.accumulate(mentions.lasts)[:-1], mentions.firsts[1:]
    bare = others[ends] == others[starts]
    # A list may hold something that is no entity: "A, grapefruit juice, B".
    fenced = separates[np.minimum(starts, ends)] & separates[ends - 1]
    listed = (ends > starts) & (ends - starts <= _LONGEST_LINK) & (bare | fenced)
    listed &= np.diff(corpus.sentence_of(mentions.firsts)) == 0
    leads = np.ones(len(mentions), np.bool_)
    leads[1:] = ~(listed | (ends < starts))
    return leads


def _words_and_stems(tokens: Tokens) -> tuple[Ints, Ints]:
    """Each token's word and the start of it, with every number as the same word."""
    number = tokens.kinds[tokens.starts] == DIGIT
    stems = _prefixes(tokens.folds, tokens.starts, tokens.ends)
    return np.where(number, MENTION - 1, tokens.words), np.where(number, MENTION - 1, stems)


@compiled
def _prefixes(folds: NDArray[np.uint32], starts: Ints, ends: Ints) -> Ints:
    stems = np.full(len(starts), 3, np.int64)
    for token in range(len(starts)):
        for at in range(starts[token], min(ends[token], starts[token] + STEM_LENGTH)):
            if folds[at]:
                stems[token] = mix(stems[token], np.int64(folds[at]))
    return stems


@compiled
def _names(words: Ints, firsts: Ints, lasts: Ints) -> Ints:
    names = np.zeros(len(firsts), np.int64)
    for mention in range(len(firsts)):
        for token in range(firsts[mention], lasts[mention]):
            names[mention] = mix(names[mention], words[token])
    return names
