"""The classic strategies: rank by one score and take the top."""

from typing import ClassVar

import numpy as np

from chartmark.core.options import Options
from chartmark.strategies.base import Pool, Rows, Scores, entropy, highest
from chartmark.strategies.published import Ranking, RankingOptions


class Random:
    """Uniform, without replacement."""

    Options: ClassVar[type[Options]] = Options

    def __init__(self, options: object) -> None:
        pass

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        return highest(np.zeros(len(pool)), count, rng)


def surprise(pool: Pool) -> Scores:
    """For each example, minus the log of the chance that every likeliest answer is right."""
    return pool.total(-np.log(pool.decisions.probabilities.max(axis=1)))


class LeastConfidence(Ranking[RankingOptions]):
    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        return highest(surprise(pool), count, rng)


class Margin(Ranking[RankingOptions]):
    """The closest call between the two likeliest answers to any one decision."""

    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        ranked = np.sort(pool.decisions.probabilities, axis=1)
        closeness = np.zeros(len(pool))
        np.maximum.at(closeness, pool.decisions.owners, 1.0 - ranked[:, -1] + ranked[:, -2])
        return highest(closeness, count, rng)


class Entropy(Ranking[RankingOptions]):
    """The highest entropy, summed over the decisions."""

    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        return highest(pool.total(entropy(pool.decisions.probabilities)), count, rng)
