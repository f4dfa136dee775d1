"""Ranked batch selection (Cardoso et al. 2017): doubt, mixed with distance from what is known."""

from typing import Final

import numpy as np

from chartmark.strategies.base import Pool, Rows, Scores
from chartmark.strategies.published import Ranking, RankingOptions
from chartmark.strategies.uncertainty import surprise
from chartmark.text.compiled import Doubles, Floats, compiled

_CELLS: Final = 1 << 20
"""Distances held at a time."""


class BatchLc(Ranking[RankingOptions]):
    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        (features, labelled), doubt = pool.features, -np.expm1(-surprise(pool))
        order = rng.permutation(len(pool))  # Ties go to the first.
        return order[ranked_batch(features[order], labelled, doubt[order], count)]


def ranked_batch(features: Scores, labelled: Scores, doubt: Scores, count: int) -> Rows:
    """Pick greedily by a(1 - s) + (1 - a)doubt, where a is the unlabelled share of the data, and
    s is 1 / (1 + the distance to the nearest example that is labelled or picked).
    """
    points, known = (np.ascontiguousarray(part, np.float32) for part in (features, labelled))
    distances, count = nearest_distances(points, known), min(count, len(points))
    return _pick(points, distances, doubt.astype(np.float64), len(known), count)


def nearest_distances(points: Floats, known: Floats) -> Doubles:
    if not len(known):
        return np.full(len(points), np.inf)
    centre, step = known.mean(axis=0), max(1, _CELLS // len(known))
    centred = known - centre
    # With a column of ones, one product gives |k|² - 2pk, which is least for the nearest k.
    table = np.column_stack((-2 * centred, np.square(centred).sum(axis=1))).T
    asked = np.pad(points - centre, ((0, 0), (0, 1)), constant_values=1)
    nearest = np.empty(len(points), np.int64)
    for low in range(0, len(points), step):
        nearest[low : low + step] = (asked[low : low + step] @ table).argmin(axis=1)
    # The product loses digits, so the distance itself is measured afresh.
    return np.asarray(np.linalg.norm(points - known[nearest], axis=1), np.float64)


@compiled
def _pick(points: Floats, distances: Doubles, doubt: Doubles, known: int, count: int) -> Rows:
    """A pick can only bring a distance down, so an example is measured against the new picks
    only when its old distance would make it the best.
    """
    size, picks = len(points), np.empty(count, np.int64)
    apart, measured = 1 - 1 / (1 + distances), np.zeros(size, np.int64)
    for done in range(count):
        share = (size - done) / (size + known)
        best, top = -1, -1.0
        for row in range(size):
            if share * apart[row] + (1 - share) * doubt[row] > top:
                apart[row] = min(apart[row], _apart(points, row, picks[measured[row] : done]))
                measured[row] = done
                score = share * apart[row] + (1 - share) * doubt[row]
                if score > top:
                    best, top = row, score
        picks[done], apart[best] = best, -np.inf
    return picks


@compiled
def _apart(points: Floats, row: int, others: Rows) -> float:
    least = np.inf
    for other in others:
        square = np.float32(0)
        for column in range(points.shape[1]):
            gap = points[row, column] - points[other, column]
            square += gap * gap
        least = min(least, float(square))
    return float(1 - 1 / (1 + np.sqrt(least)))
