"""Grouping examples of like length, so that little of a batch is padding."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Ints

_BLUR: Final = 0.1
"""Lengths are sorted this roughly, so that an example meets other company in each epoch."""


def shuffled_batches(lengths: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    """Every row once, in batches of about `size` and like length, in random order."""
    order = np.argsort(lengths * rng.uniform(1 - _BLUR, 1 + _BLUR, len(lengths)))
    batches = np.array_split(order, -(-len(order) // size)) if len(order) else []
    return [batches[place] for place in rng.permutation(len(batches))]


def fitting(rows: Ints, lengths: Ints, budget: int) -> Iterator[Ints]:
    """The rows, longest first, in groups whose padded size is within the budget or one row."""
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    while len(rows):
        longest = max(1, int(lengths[rows[0]]))
        group = rows[: max(1, budget // longest)]
        # Far shorter rows cost less in a group of their own than as padding.
        group = group[lengths[group] >= min(longest // 2, longest - 32)]
        yield group
        rows = rows[len(group) :]


def padded(arrays: Sequence[NDArray[Any]], fill: int = 0, multiple: int = 1) -> NDArray[Any]:
    """Stack arrays that differ in the length of their first axis."""
    longest = -(-max(map(len, arrays)) // multiple) * multiple
    out = np.full((len(arrays), longest, *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(out, arrays, strict=True):
        row[: len(array)] = array
    return out
