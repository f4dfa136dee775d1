"""Packed input, which answers many pairs with one pass of the encoder.

Markers for entities follow the text. They take the positions of their entity's first and last
piece and attend to the text, which does not attend to them; nor do those of two entities attend to
each other. So a pair gets the same answer whichever others share its pass.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

import numpy as np

from chartmark.models.relations.transformer.inputs import (
    ANCHOR,
    END_2,
    GROUP,
    LABEL,
    NAMESAKE,
    ROLE,
    START_2,
    Pass,
    View,
    excerpt,
    framed,
)
from chartmark.models.relations.windows import Range, window
from chartmark.neural.pieces import Frame
from chartmark.text import Pairs
from chartmark.text.compiled import Ints, ranges
from chartmark.text.passages import fingerprints

_MOST_ENTITIES: Final = 64
"""Half of the entities that one pass may have markers for."""


def packed(
    pairs: Pairs, view: View, frame: Frame, length: int, reach: int, anchored: bool
) -> Iterator[Pass]:
    """A pass for each sentence with the `reach` that follow it, or `anchored`, for each first
    entity, which is then marked in the text itself.
    """
    corpus, mentions = pairs.corpus, pairs.corpus.mentions
    names = fingerprints(corpus.tokens, mentions.firsts, mentions.lasts)
    for (parts, anchor, *_), rows in _groups(pairs, view, length, reach, anchored).items():
        sides = np.column_stack((pairs.firsts[rows], pairs.seconds[rows]))
        used, side = np.unique(sides, return_inverse=True)
        text, spans = excerpt(view, parts, view.mentions[used])
        if anchored:
            low, high = np.searchsorted(view.mentions[:, 0], (parts[0][0], parts[-1][1]))
            alike = view.mentions[low:high][names[low:high] == names[anchor]]
            text[ranges(*excerpt(view, parts, alike)[1].T), ROLE] = NAMESAKE
            text[slice(*spans[0]), ROLE] = ANCHOR
            text[slice(*spans[0]), LABEL] = pairs.types[anchor] + 1
        cells, (origin,), summary = framed(frame, [text])
        edges, skip = origin + spans - (0, 1), int(anchored)
        markers, places = _markers(cells, edges[skip:], pairs.types[used[skip:]])
        reads = np.concatenate((edges[:skip], len(cells) + places))[side.ravel()].reshape(-1, 4)
        reads = np.column_stack((np.full(len(rows), summary), reads))
        yield Pass(np.concatenate((cells, markers)), np.array(rows), reads)


def _groups(
    pairs: Pairs, view: View, length: int, reach: int, anchored: bool
) -> dict[tuple[tuple[Range, ...], int, int, int], list[int]]:
    """The rows that share a pass. What a pair sees depends on no other pair."""
    corpus = pairs.corpus
    opening = corpus.sentence_of(corpus.mentions.firsts[pairs.firsts])
    final = corpus.sentence_of(corpus.tokens.bounds[pairs.documents + 1] - 1)
    closing = np.minimum(opening + np.maximum(reach, pairs.distances), final)
    lows, highs, size = view.sentences[opening, 0], view.sentences[closing, 1], length - 3
    highs = np.where(highs - lows > size, view.sentences[opening + pairs.distances, 1], highs)
    origin = np.searchsorted(view.mentions[:, 0], lows)
    columns = (
        view.mentions[pairs.firsts],
        view.mentions[pairs.seconds],
        np.column_stack((lows, highs)),
        pairs.firsts if anchored else lows * 0,
        (pairs.firsts - origin) // _MOST_ENTITIES,
        (pairs.seconds - origin) // _MOST_ENTITIES,
    )
    groups = defaultdict(list)
    for row, (first, second, (low, high), anchor, a, b) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True)
    ):
        groups[window(first, second, (low, high), size), anchor, a, b].append(row)
    return groups


def _markers(cells: Ints, edges: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Markers for the entities whose first and last cells are `edges`, and the two of each.

    A marker starts as a copy of the piece at its position. An entity of one piece needs only one.
    """
    markers = cells[edges]
    markers[:, :, ROLE] = START_2, END_2
    markers[:, :, LABEL] = labels[:, None] + 1
    markers[:, :, GROUP] = np.arange(1, len(edges) + 1)[:, None]
    needed = np.column_stack((np.ones(len(edges), np.bool_), edges[:, 0] != edges[:, 1]))
    return markers[needed], np.cumsum(needed).reshape(-1, 2) - 1
