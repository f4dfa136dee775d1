"""What the published strategies share: the study's two ways of adding chance to a ranking."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import numpy as np
from pydantic import Field

from chartmark.core.options import Options
from chartmark.strategies.base import Pool, Rows, highest


class RankingOptions(Options):
    subsample: int | None = Field(
        None, ge=1, description="Rank only this many random examples. Default: the whole pool."
    )
    shuffle: float = Field(0, ge=0, le=1, description="Share of the picks swapped for random ones.")


T = TypeVar("T", bound=RankingOptions)


class Ranking(ABC, Generic[T]):
    Options: ClassVar[type[Options]] = RankingOptions

    def __init__(self, options: T) -> None:
        self.options = options

    @abstractmethod
    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        """The best `count` examples, which is at least one and at most all."""

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        if not (count := min(count, len(pool))):
            return np.zeros(0, np.int64)
        if (size := max(count, self.options.subsample or len(pool))) < len(pool):
            rows = np.sort(rng.choice(len(pool), size, replace=False))
            picks = rows[self.rank(pool.take(rows), count, rng)]
        else:
            picks = self.rank(pool, count, rng)
        if self.options.shuffle:
            swapped, free = rng.random(count) < self.options.shuffle, np.ones(len(pool))
            free[picks[~swapped]] = 0
            picks[swapped] = highest(free, int(swapped.sum()), rng)
        return picks
