"""What a strategy is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from chartmark.core import ChartmarkError
from chartmark.core.options import Options

Rows = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Decisions:
    """The questions that the model has to answer in a pool, a row for each.

    A pair is one decision. A passage or note has one for each span that may be an entity and
    each pair that may be related, or none where the model is sure that it holds nothing.
    """

    owners: Rows
    """The example that each belongs to, ascending."""
    probabilities: Scores
    """(decisions, classes). Class 0 is "nothing"; classes that a decision lacks are 0."""
    topics: Rows
    """Equal where one answer would largely settle the other."""
    weights: Scores
    """Above 1 where the same doubt is common, or its label is short of examples or wanted."""
    draw: Callable[[int], Scores]
    """Gives that many samples of `probabilities`, from dropout, trees or a committee."""


@dataclass(frozen=True)
class Pool:
    """The examples that could be asked next."""

    costs: Scores
    """Words to read for each."""
    repeats: NDArray[np.bool_]
    """Whether each only repeats an answered example, or an earlier one in the pool."""
    decide: Callable[[Rows], Decisions]
    describe: Callable[[Rows], tuple[Scores, Scores]]

    def __len__(self) -> int:
        return len(self.costs)

    @cached_property
    def decisions(self) -> Decisions:
        """The model runs over the pool only for a strategy that looks here."""
        return self.decide(np.arange(len(self)))

    @cached_property
    def features(self) -> tuple[Scores, Scores]:
        """A point for each example, and one for each that has been answered."""
        return self.describe(np.arange(len(self)))

    def take(self, rows: Rows) -> "Pool":
        """Some of the examples, in ascending order. The model then runs over these alone."""
        return Pool(
            self.costs[rows],
            self.repeats[rows],
            lambda some: self.decide(rows[some]),
            lambda some: self.describe(rows[some]),
        )

    def total(self, values: Scores) -> Scores:
        """Add a value for each decision into one for each example."""
        return np.bincount(self.decisions.owners, values, len(self)).astype(np.float64)


class Strategy(Protocol):
    Options: ClassVar[type[Options]]

    def __init__(self, options: Any) -> None: ...

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        """`min(count, len(pool))` distinct examples, the most wanted first."""


def picks_of(strategy: Strategy, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
    """The strategy's rows, checked: a repeated one would silently count as two labels."""
    rows, wanted = np.asarray(strategy.select(pool, count, rng)), min(count, len(pool))
    if rows.ndim != 1 or (len(rows) and rows.dtype.kind not in "iu"):
        fault = "something other than a list of row numbers"
    elif len(rows) != wanted:
        fault = f"{len(rows):,} rows"
    elif len(np.unique(rows)) < wanted:
        fault = "a row more than once"
    elif rows.min() < 0 or rows.max() >= len(pool):
        fault = "a row outside the pool"
    else:
        return rows.astype(np.int64)
    raise ChartmarkError(
        f"{type(strategy).__name__}.select returned {fault}. It must return {wanted:,} distinct "
        f"rows from 0 to {len(pool) - 1:,}, as np.argsort(-scores)[:count] does."
    )


def highest(scores: Scores, count: int, rng: np.random.Generator) -> Rows:
    """The rows with the highest scores, ties in random order."""
    shuffled = rng.permutation(len(scores))
    return shuffled[np.argsort(-scores[shuffled], kind="stable")[:count]]


def entropy(probabilities: Scores) -> Scores:
    """The entropy of the last axis, in nats."""
    terms: Scores = probabilities * np.log(np.maximum(probabilities, 1e-30))
    return np.asarray(-terms.sum(axis=-1))
