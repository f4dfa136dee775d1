"""A corpus as the word pieces that the encoder will see, and the part that shows a pair."""

from dataclasses import dataclass

import numpy as np

from chartmark.neural.pieces import Vocabulary
from chartmark.text import Pairs
from chartmark.text.compiled import Ints, ranges

Range = tuple[int, int]


@dataclass(frozen=True)
class View:
    ids: Ints
    labels: Ints
    """For each piece, 1 + the label of the shortest mention that holds it, or 0."""
    mentions: Ints
    """(mentions, 2): the half-open range of pieces of each."""
    sentences: Ints
    """(sentences, 2), likewise."""


def view_of(pairs: Pairs, vocabulary: Vocabulary, hidden: bool) -> View:
    """With `hidden`, each run of overlapping mentions is one piece: the first of a label's name."""
    corpus, pieces = pairs.corpus, vocabulary.pieces(pairs.corpus)
    tokens = (corpus.mentions.firsts, corpus.mentions.lasts)
    mentions, sentences = (
        np.column_stack((pieces.firsts[firsts], pieces.lasts[lasts - 1]))
        for firsts, lasts in (tokens, (corpus.sentences[:-1], corpus.sentences[1:]))
    )
    known = np.flatnonzero(pairs.types >= 0)
    order = known[np.argsort(mentions[known, 0] - mentions[known, 1], kind="stable")]
    lows, highs = mentions[order].T
    labels = np.zeros(len(pieces.ids), np.int64)
    labels[ranges(lows, highs)] = np.repeat(pairs.types[order] + 1, highs - lows)
    if not hidden:
        return View(pieces.ids, labels, mentions, sentences)
    kept = np.ones(len(labels), np.bool_)
    kept[ranges(lows + 1, highs)] = False
    names = [vocabulary.spell(label.lower())[0] for label in pairs.classes.schema.entity_labels]
    ids = np.where(labels > 0, np.array([0, *names])[labels], pieces.ids)
    place = np.cumsum(kept) - 1
    moved = [place[edges - (0, 1)] + (0, 1) for edges in (mentions, sentences)]
    return View(ids[kept], labels[kept], *moved)


def around(target: Range, bounds: Range, size: int) -> Range:
    """At most `size` pieces within the bounds, as evenly about the target as they allow."""
    spare = max(0, size - (target[1] - target[0]))
    low = max(bounds[0], min(target[0] - spare // 2, bounds[1] - size))
    return low, min(bounds[1], low + size)


def window(first: Range, second: Range, bounds: Range, size: int) -> tuple[Range, ...]:
    """At most `size` pieces in one or two ranges, which hold the start of both entities.

    Long text loses its outer words, then its middle. The ranges lie on a grid, so that pairs
    which stand near each other share them.
    """
    low, high = bounds
    if high - low <= size:
        return (bounds,)
    step = size // 8
    start = max(low, low + ((first[0] - low) // step - 1) * step)
    if second[0] + 2 * step <= start + size:
        start = min(start, high - size)
        return ((start, start + size),)
    other = min(low + ((second[0] - low) // step - 2) * step, high - 4 * step)
    return (start, min(start + 4 * step, other)), (other, other + 4 * step)
