"""A corpus as the word pieces that the encoder will see."""

from dataclasses import dataclass

import numpy as np

from chartmark.neural.pieces import Vocabulary
from chartmark.text import Pairs
from chartmark.text.compiled import Ints, ranges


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
