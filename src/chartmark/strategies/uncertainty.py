"""The classic strategies: rank by one score and take the top."""

from typing import ClassVar

import numpy as np

from chartmark.options import Options
from chartmark.strategies.base import Pool, Rows, Scores, entropy, highest


class Random:
    """Uniform, without replacement. Subclasses give the examples different scores."""

    Options: ClassVar[type[Options]] = Options

    def __init__(self, options: object) -> None:
        pass

    def score(self, pool: Pool) -> Scores:
        return np.zeros(len(pool))

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        return highest(self.score(pool), count, rng)


class LeastConfidence(Random):
    """The lowest chance that the likeliest answer to every decision is right."""

    def score(self, pool: Pool) -> Scores:
        return pool.total(-np.log(pool.decisions.probabilities.max(axis=1)))


class Margin(Random):
    """The closest call between the two likeliest answers to any one decision."""

    def score(self, pool: Pool) -> Scores:
        ranked = np.sort(pool.decisions.probabilities, axis=1)
        closeness = np.zeros(len(pool))
        np.maximum.at(closeness, pool.decisions.owners, 1.0 - ranked[:, -1] + ranked[:, -2])
        return closeness


class Entropy(Random):
    """The highest entropy, summed over the decisions."""

    def score(self, pool: Pool) -> Scores:
        return pool.total(entropy(pool.decisions.probabilities))
