"""One sequence for the encoder, and the pairs that are read off it."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from chartmark.models.relations.transformer.view import View
from chartmark.models.relations.windows import Range
from chartmark.neural.pieces import Frame
from chartmark.text.compiled import Ints

PIECE, LABEL, ROLE, SEGMENT, POSITION, GROUP = range(6)
"""The columns of a pass. Text is group 0, and the markers of each packed entity have their own."""

PLAIN, START_1, END_1, START_2, END_2, ANCHOR, NAMESAKE = range(7)
ROLES: Final = 7
"""A role adds a learned vector to a piece. No text in a note can spell one."""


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
