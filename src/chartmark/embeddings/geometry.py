"""Directions, and clusters of them."""

from typing import Final

import numpy as np

from chartmark.text.compiled import Floats, Ints

CLUSTERS: Final = (64, 256, 1024)
_FITTED: Final = 40_000
"""Only the commonest words place the centres. Rarer ones join the nearest."""
_ROUNDS: Final = 8
_AT_ONCE: Final = 4096


def to_unit(rows: Floats) -> Floats:
    """Scale each row to length one, in place. A row of zeros stays."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-20)[:, None]
    return rows


def cluster(matrix: Floats) -> Ints:
    """The cluster of each row (words, levels), from the coarsest level to the finest."""
    fitted, rng = matrix[:_FITTED], np.random.default_rng(0)
    most = (len(fitted) // share for share in (16, 8, 4))
    sizes = (min(len(fitted), size, max(2, cap)) for size, cap in zip(CLUSTERS, most, strict=True))
    return np.stack([_nearest(matrix, _centres(fitted, size, rng)) for size in sizes], axis=1)


def _centres(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Spherical k-means. A centre that loses all its rows stays where it is."""
    centres = rows[rng.choice(len(rows), count, replace=False)]
    for _ in range(_ROUNDS):
        nearest = _nearest(rows, centres)
        for centre in np.unique(nearest):
            centres[centre] = rows[nearest == centre].sum(axis=0)
        to_unit(centres)
    return centres


def _nearest(rows: Floats, centres: Floats) -> Ints:
    parts = (rows[at : at + _AT_ONCE] for at in range(0, len(rows), _AT_ONCE))
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts]).astype(np.int64)
