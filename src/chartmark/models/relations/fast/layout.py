"""A corpus as a sequence of items: its words, with each mention or list of mentions as one.

In "A, B and C inhibit D" all of A, B and C then stand right before "inhibit".
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.models.relations.fast.lists import find_lists
from chartmark.models.words import WordTraits
from chartmark.text import Corpus, Mentions, Tokens
from chartmark.text.characters import DIGIT
from chartmark.text.compiled import Bools, Ints, compiled, mix, ranges

_STEM_LENGTH: Final = 5
_SHORT_WORD: Final = 4
_DEEPEST: Final = 20
_GRAIN: Final = 1
"""Of the three sizes of cluster, the middling one."""

# Stand-ins among the word hashes. The labels follow the last.
_NUMBER, _MENTION, _FIRST_LABEL = 6, 7, 9


class PairLayout(NamedTuple):
    """Arrays by token, then by item, then by mention. Ranges are half-open."""

    token_stems: Ints
    token_clusters: Ints
    """0 for a word with no vector."""

    words: Ints
    stems: Ints
    clusters: Ints
    typed: Ints
    """The stem, or for a list the label of its first mention."""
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
    sentences: Ints
    opens: Ints
    closes: Ints
    """The items of the mention's sentence are `opens` to `closes`."""
    nesting: Ints
    """A hash of how it lies in another mention or holds one; 0 where it does neither."""
    standing: Ints
    """Bits for how it belongs to its list."""
    touching: Ints
    """(2, mentions): the stem before it and the stem after it in its sentence."""
    neighbours: Ints
    """(2, mentions): the label and nearness of the mention before and the mention after."""


def lay_out(
    corpus: Corpus, types: Ints, joiners: Ints, vectors: WordTraits | None = None
) -> PairLayout:
    tokens, mentions = corpus.tokens, corpus.mentions
    firsts, lasts = mentions.firsts, mentions.lasts
    words, stems = tokens.cached("relation stems", _words_and_stems)
    sentences = corpus.sentence_of(firsts)
    starts, ends = corpus.sentences[sentences], corpus.sentences[sentences + 1]
    leads, reaches = find_lists(corpus, sentences, joiners)
    heads = np.flatnonzero(leads)
    head = heads[np.cumsum(leads) - 1]
    swallowed = ranges(firsts[heads] + 1, np.maximum.reduceat(reaches, heads))
    kept = np.delete(np.arange(len(tokens)), swallowed)
    items = np.searchsorted(kept, firsts, side="right") - 1
    sizes = np.bincount(items, minlength=len(kept))
    typed = stems[kept]
    typed[items[heads]] = _FIRST_LABEL + types[heads]
    aside = firsts < np.roll(np.maximum.accumulate(reaches), 1)
    standing = 1 + (types == types[head]) + 2 * (types == np.roll(types, 1)) + 4 * aside
    clusters = vectors.of(tokens)[_GRAIN] if vectors else np.zeros(len(tokens), np.int64)
    return PairLayout(
        token_stems=stems,
        token_clusters=clusters,
        clusters=np.where(sizes, 0, clusters[kept]),
        words=np.where(sizes, _MENTION, words[kept]),
        stems=np.where(sizes, _MENTION, stems[kept]),
        typed=typed,
        minor=(sizes > 0) | (tokens.ends[kept] - tokens.starts[kept] <= _SHORT_WORD),
        sizes=sizes,
        types=types,
        firsts=firsts,
        lasts=lasts,
        names=_names(tokens.words, firsts, lasts),
        items=items,
        places=np.arange(len(items)) - head,
        sentences=sentences,
        opens=np.searchsorted(kept, starts),
        closes=np.searchsorted(kept, ends),
        nesting=_nesting(types, firsts, lasts),
        standing=standing * ~leads,
        touching=np.stack(
            [stems[firsts - 1] * (firsts > starts), stems.take(lasts, mode="clip") * (lasts < ends)]
        ),
        neighbours=_neighbours(mentions, types, sentences),
    )


def _neighbours(mentions: Mentions, types: Ints, sentences: Ints) -> Ints:
    together = np.diff(sentences) == 0
    close = mentions.firsts[1:] - mentions.lasts[:-1] < 3
    found = np.zeros((2, len(types)), np.int64)
    found[0, 1:] = together * (2 * (_FIRST_LABEL + types[:-1]) + close)
    found[1, :-1] = together * (2 * (_FIRST_LABEL + types[1:]) + close)
    return found


def _words_and_stems(tokens: Tokens) -> tuple[Ints, Ints]:
    """Each token's word and the start of it, with every number as the same word."""
    number = tokens.kinds[tokens.starts] == DIGIT
    stems = _prefixes(tokens.folds, tokens.starts, tokens.ends)
    return np.where(number, _NUMBER, tokens.words), np.where(number, _NUMBER, stems)


@compiled
def _prefixes(folds: NDArray[np.uint32], starts: Ints, ends: Ints) -> Ints:
    stems = np.full(len(starts), 3, np.int64)
    for token in range(len(starts)):
        length = 0
        for at in range(starts[token], ends[token]):
            if folds[at] and length < _STEM_LENGTH:
                stems[token] = mix(stems[token], np.int64(folds[at]))
                length += 1
    return stems


@compiled
def _names(words: Ints, firsts: Ints, lasts: Ints) -> Ints:
    names = np.zeros(len(firsts), np.int64)
    for mention in range(len(firsts)):
        for token in range(firsts[mention], lasts[mention]):
            names[mention] = mix(names[mention], words[token])
    return names


@compiled
def _nesting(types: Ints, firsts: Ints, lasts: Ints) -> Ints:
    found = np.zeros(len(types), np.int64)
    for one in range(len(types)):
        for other in range(one + 1, min(len(types), one + _DEEPEST)):
            if firsts[other] >= lasts[one]:
                break
            edges = 4 + 2 * np.sign(lasts[one] - lasts[other]) + (firsts[one] == firsts[other])
            found[one] = 32 * (_FIRST_LABEL + types[other]) + 2 * edges
            found[other] = 32 * (_FIRST_LABEL + types[one]) + 2 * edges + 1
    return found
