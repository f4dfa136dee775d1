"""Pairs as sequences of word pieces for the encoder. The published inputs take one for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from chartmark.models.relations.windows import Range, around, window
from chartmark.neural.pieces import Frame, Vocabulary
from chartmark.text import Pairs
from chartmark.text.compiled import Ints, ranges

PIECE, LABEL, ROLE, SEGMENT, POSITION, GROUP = range(6)
"""The columns of a pass. Text is group 0, and the markers of each packed entity have their own."""
PLAIN, START_1, END_1, START_2, END_2, ANCHOR, NAMESAKE = range(7)
ROLES: Final = 7
"""A role adds a learned vector to a piece. No text in a note can spell one."""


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


class Pass(NamedTuple):
    cells: Ints
    """(pieces, columns)"""
    rows: Ints
    """The pairs that it answers."""
    reads: Ints
    """(pairs, 5): the cells of the summary, and of the start and end of each entity."""


def cells_of(ids: Ints, labels: Ints | int = 0, role: int = PLAIN) -> Ints:
    cells = np.zeros((len(ids), 6), np.int64)
    cells[:, PIECE], cells[:, LABEL], cells[:, ROLE] = ids, labels, role
    return cells


def excerpt(view: View, parts: Sequence[Range], spans: Ints) -> tuple[Ints, Ints]:
    """The cells of these ranges, and what is left among them of each span (spans, 2)."""
    at = np.concatenate([np.arange(*part) for part in parts])
    return cells_of(view.ids[at], view.labels[at]), np.searchsorted(at, spans)


def framed(frame: Frame, texts: Sequence[Ints]) -> tuple[Ints, list[int], int]:
    """The texts among the encoder's own pieces, where each starts, and where the summary is."""
    own, slots = cells_of(frame.ids), np.flatnonzero(frame.ids < 0).tolist()
    parts = list(own[:, None])
    for slot, text in zip(slots, texts, strict=True):
        parts[slot] = text
    sizes = [len(part) for part in parts]
    cells = np.concatenate(parts)
    cells[:, SEGMENT], cells[:, POSITION] = np.repeat(frame.segments, sizes), np.arange(len(cells))
    return cells, [sum(sizes[:slot]) for slot in slots], frame.summary % len(cells)


def masked(pairs: Pairs, view: View, vocabulary: Vocabulary, length: int) -> Iterator[Pass]:
    """The pair's sentences, with each of its two entities replaced by `@Label$`."""
    frame = vocabulary.frames[0]
    labels = pairs.classes.schema.entity_labels
    names = [vocabulary.spell(f"@{label}$")[: length // 8] for label in labels]
    size = length - len(frame.ids) - 2 * max(map(len, names))
    for row, (sides, spans, bounds) in enumerate(_each(pairs, view)):
        parts = window(spans[0], spans[1], (bounds[0][0], bounds[1][1]), size)
        text, ((a, b), (c, d)) = excerpt(view, parts, np.array(spans))
        text[:, LABEL] = 0
        first, second = (
            cells_of(names[pairs.types[side]], role=role)
            for side, role in zip(sides, (START_1, START_2), strict=True)
        )
        replaced = np.concatenate((text[:a], first, text[b:c], second, text[max(b, d) :]))
        cells, _, summary = framed(frame, [replaced])
        yield Pass(cells, np.array([row]), np.full((1, 5), summary))


def marked(pairs: Pairs, view: View, vocabulary: Vocabulary, length: int) -> Iterator[Pass]:
    """Two segments: each entity's sentence, with markers around that entity."""
    frame = vocabulary.frames[1]
    size = (length - len(frame.ids)) // 2 - 2
    # A marker starts out as a bracket, which the encoder already knows to enclose something.
    brackets = (vocabulary.spell("[")[-1:], vocabulary.spell("]")[-1:])
    markers = [
        [cells_of(piece, role=role) for piece, role in zip(brackets, roles, strict=True)]
        for roles in ((START_1, END_1), (START_2, END_2))
    ]
    for row, (_, spans, bounds) in enumerate(_each(pairs, view)):
        texts: list[Ints] = []
        edges = []
        for span, sentence, (start, end) in zip(spans, bounds, markers, strict=True):
            text, (a, b) = excerpt(view, [around(span, sentence, size)], np.array(span))
            text[:, LABEL] = 0
            texts.append(np.concatenate((text[:a], start, text[a:b], end, text[b:])))
            edges.append((a, b + 1))
        cells, origins, summary = framed(frame, texts)
        reads = np.append(summary, np.array(edges) + np.array(origins)[:, None])
        yield Pass(cells, np.array([row]), reads[None])


def _each(pairs: Pairs, view: View) -> Iterator[tuple[list[int], list[Range], list[Range]]]:
    """The two mentions of each pair, their pieces, and those of their sentences."""
    sides = np.column_stack((pairs.firsts, pairs.seconds))
    sentences = view.sentences[pairs.corpus.sentence_of(pairs.corpus.mentions.firsts[sides])]
    return zip(sides.tolist(), view.mentions[sides].tolist(), sentences.tolist(), strict=True)
