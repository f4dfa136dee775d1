"""Tag sequences for taggers to learn from, with what is unknown left open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from chartmark.core import LossReport, includes
from chartmark.text.compiled import Bools, Ints, compiled, ranges
from chartmark.text.corpus import Corpus

BEGIN, INSIDE, END, SINGLE = range(4)
OUTSIDE: Final = -1
"""Any other tag is `position * number of labels + label`."""


@dataclass(frozen=True)
class Supervision:
    """The reviewed part of a corpus: its sentences, its entities as token ranges, and its gaps."""

    sentences: Ints
    firsts: Ints
    lasts: Ints
    labels: Ints
    states: Ints
    """For each token of the corpus, its row of `unknown`."""
    unknown: Bools
    """(states, labels): the labels that nobody has checked a token for."""

    def layers(self, loss: LossReport) -> list[Ints]:
        """Tags for the outermost entities and, where enough of them nest, for the innermost.

        An entity that neither holds nor lies in another is in both.
        """
        lengths = self.lasts - self.firsts
        orders = [np.lexsort((self.labels, -lengths)), np.lexsort((-self.labels, lengths))]
        tags = [np.full(len(self.states), OUTSIDE) for _ in orders]
        placed = [
            _place(order, self.firsts, self.lasts, self.labels, self.unknown.shape[1], layer)
            for order, layer in zip(orders, tags, strict=True)
        ]
        depth = 2 if (~placed[0]).sum() > 0.005 * len(lengths) else 1
        lost = ~np.logical_or.reduce(placed[:depth])
        loss.add("entity not learned: it overlaps too many others", int(lost.sum()))
        return tags[:depth]


@compiled
def _place(order: Ints, firsts: Ints, lasts: Ints, labels: Ints, count: int, tags: Ints) -> Bools:
    """Write the tags of each span in turn unless its tokens are taken."""
    placed = np.zeros(len(order), np.bool_)
    for span in order:
        first, last, label = firsts[span], lasts[span], labels[span]
        if (tags[first:last] == OUTSIDE).all():
            placed[span] = True
            tags[first:last] = INSIDE * count + label
            tags[first] = BEGIN * count + label
            tags[last - 1] = (END if last - first > 1 else SINGLE) * count + label
    return placed


def supervision(corpus: Corpus, labels: Sequence[str], loss: LossReport) -> Supervision:
    tokens, mentions = corpus.tokens, corpus.mentions
    states, unknown = _review_states(corpus, labels)
    checked = np.append(0, np.cumsum(np.asarray(~unknown.all(axis=1))[states]))
    sentences = np.flatnonzero(np.diff(checked[corpus.sentences]))

    numbers = mentions.label_numbers(labels)
    reviewed = checked[mentions.lasts] > checked[mentions.firsts]
    loss.add("entity not learned: its text is not confirmed", int((~reviewed).sum()))
    loss.add(
        "entity not learned: the schema lacks its label", int((reviewed & (numbers < 0)).sum())
    )
    keep = reviewed & (numbers >= 0)
    _, starts, ends = tokens.spans(mentions.firsts, mentions.lasts)
    edges = np.array([(e.start, e.end, len(e.fragments)) for e in mentions.entities]).reshape(-1, 3)
    split = keep & (edges[:, 2] > 1)
    unread = split & (
        checked[mentions.lasts] - checked[mentions.firsts] < mentions.lasts - mentions.firsts
    )
    loss.add("entity not learned: the text between its parts is not confirmed", int(unread.sum()))
    keep, split = keep & ~unread, split & ~unread
    loss.add("entity learned as one span: it has several fragments", int(split.sum()))
    uneven = keep & ((edges[:, 0] != starts) | (edges[:, 1] != ends))
    loss.add("entity learned as whole tokens: it starts or ends inside one", int(uneven.sum()))
    crossing = keep & corpus.crosses_sentences(mentions.firsts, mentions.lasts)
    loss.add("entity that can be found only in parts: it spans sentences", int(crossing.sum()))
    return Supervision(
        sentences, mentions.firsts[keep], mentions.lasts[keep], numbers[keep], states, unknown
    )


def with_counterexamples(corpus: Corpus, known: Supervision) -> Supervision:
    """For a label whose examples are mostly in text that was not checked for it, take the rest of
    their sentences as checked. With nothing against it, the label would claim every word.
    """
    states, unknown, count = known.states.copy(), list(known.unknown), known.unknown.shape[1]
    sentences = corpus.sentence_of(known.firsts)
    for label in np.flatnonzero(known.unknown[np.unique(states)].any(axis=0)).tolist():
        own = sentences[known.labels == label]
        lows, highs = corpus.sentences[own], corpus.sentences[own + 1]
        before = np.append(0, np.cumsum(known.unknown[known.states, label]))
        loose = before[highs] > before[lows]
        if 2 * loose.sum() > len(loose):
            tokens = np.unique(ranges(lows[loose], highs[loose]))
            earlier, which = np.unique(states[tokens], return_inverse=True)
            states[tokens] = len(unknown) + which
            unknown += [unknown[state] & (np.arange(count) != label) for state in earlier]
    return replace(known, states=states, unknown=np.array(unknown))


def _review_states(corpus: Corpus, labels: Sequence[str]) -> tuple[Ints, Bools]:
    grouped: dict[frozenset[str] | None, list[tuple[int, int, int]]] = {}
    for number, document in enumerate(corpus.documents):
        for review in document.reviewed:
            grouped.setdefault(review.entities, []).append((number, review.start, review.end))
    states = np.zeros(len(corpus.tokens), np.int64)
    unknown = [np.ones(len(labels), np.bool_)]
    for names, spans in grouped.items():
        covered = ranges(*corpus.tokens.within(*np.array(spans, np.int64).T))
        left_out = np.array([not includes(names, label) for label in labels], np.bool_)
        before, which = np.unique(states[covered], return_inverse=True)
        states[covered] = len(unknown) + which
        unknown += [unknown[state] & left_out for state in before]
    return states, np.array(unknown)
