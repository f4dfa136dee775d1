"""The default strategy: the most expected gain for each word read."""

import heapq
from typing import ClassVar

import numpy as np
from pydantic import Field

from chartmark.core.options import Options
from chartmark.strategies.base import Pool, Rows, Scores, entropy, highest

_ASKED_AGAIN = 0.2
"""What a decision is still worth when the batch already asks about its topic."""


class AutoOptions(Options):
    random_share: float = Field(
        0.05,
        ge=0,
        le=1,
        description="Share picked at random, so that the corpus also serves a different model.",
    )
    noise: float = Field(
        0.15, ge=0, description="How far picks are sampled by score instead of taken from the top."
    )
    overhead: float = Field(
        4.0, gt=0, description="What opening an example costs, in words, besides reading it."
    )


class Auto:
    """Its picks take many corrections. Easier ones would save edits, but teach more slowly."""

    Options: ClassVar[type[Options]] = AutoOptions

    def __init__(self, options: AutoOptions) -> None:
        self.options = options

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        options, count = self.options, min(count, len(pool))
        fresh = int((~pool.repeats).sum())
        at_random = rng.random(min(count, fresh)) < options.random_share
        picks = np.empty(count, np.int64)
        luck = np.exp(options.noise * rng.gumbel(size=len(pool)))
        by_gain = self._greedy(
            pool, luck / (pool.costs + options.overhead), int((~at_random).sum())
        )
        picks[np.flatnonzero(~at_random)] = by_gain
        # Repeats come last, once nothing else is left.
        others = -pool.repeats.astype(np.float64)
        others[by_gain] = -2
        slots = np.append(np.flatnonzero(at_random), np.arange(len(at_random), count))
        picks[slots] = highest(others, len(slots), rng)
        return picks

    def _greedy(self, pool: Pool, scale: Scores, count: int) -> list[int]:
        """Pick one at a time. Doubt about a topic is worth less once the batch asks about it."""
        _, topics = np.unique(pool.decisions.topics, return_inverse=True)
        values = entropy(pool.decisions.probabilities) * pool.decisions.weights
        bounds = np.searchsorted(pool.decisions.owners, np.arange(len(pool) + 1))
        left = np.ones(len(topics))

        rows = np.flatnonzero(~pool.repeats)
        gains = (pool.total(values) + 1e-6) * scale
        heap = list(zip((-gains[rows]).tolist(), rows.tolist(), strict=True))
        heapq.heapify(heap)
        picks: list[int] = []
        while len(picks) < count:
            _, row = heapq.heappop(heap)
            own = slice(bounds[row], bounds[row + 1])
            gain = float((values[own] @ left[topics[own]] + 1e-6) * scale[row])
            # Gains only fall, so one that still beats every stale gain is the best.
            if heap and gain < -heap[0][0]:
                heapq.heappush(heap, (-gain, row))
            else:
                picks.append(row)
                left[topics[own]] *= _ASKED_AGAIN
        return picks
