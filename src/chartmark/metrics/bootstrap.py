"""95% intervals for shares of right answers, by resampling patients.

This is Rubin's bootstrap: each replicate gives every patient a random weight. A plain bootstrap
cannot imagine an outcome that it has not seen, so 12 right of 12 would read "100% to 100%", and a
stratum in which no miss was found would seem to hold none. So half of the replicates get one more
wrong answer and half one more right one. For independent notes that is the mid-p interval.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Final

import numpy as np
from numpy.typing import NDArray

from chartmark.metrics.design import Unit
from chartmark.metrics.scores import Interval

Numbers = NDArray[np.float64]

FEWEST: Final = 10
FEWEST_PATIENTS: Final = 5
"""With fewer examples, or fewer patients who have one, there are too few to tell."""

_REPLICATES: Final = 2000
_MOST_GROUPS: Final = 1000
"""More patients than this are resampled in random groups, which has the same variance."""


class Bootstrap:
    """Its methods take one number for each unit, or a column of them for each of several things."""

    def __init__(self, units: Sequence[Unit], seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self._patients = _numbered([unit.patient for unit in units])
        self._strata = _numbered([unit.stratum for unit in units])
        self.weights = np.array([unit.weight for unit in units], np.float64)
        count = int(self._patients.max(initial=0)) + 1
        self._groups = (rng.permutation(count) % _MOST_GROUPS)[self._patients]
        self._draws = rng.exponential(size=(_REPLICATES, min(count, _MOST_GROUPS)))
        self._unseen = rng.exponential(size=_REPLICATES)
        self._wrong = np.arange(_REPLICATES) % 2
        # How many notes a stratum holds is known from all of them, and not only those drawn.
        self._sizes = [
            rng.gamma(n, size=_REPLICATES) for n in np.bincount(self._strata, self.weights)
        ]
        self._tail = _tail(count)

    def replicates(self, counts: Numbers) -> Numbers:
        """(replicates, things): the weighted totals of the columns."""
        totals = np.zeros((_REPLICATES, counts.shape[1]))
        weighted = np.column_stack((counts, np.ones(len(counts)))) * self.weights[:, None]
        for stratum, size in enumerate(self._sizes):
            own, grouped = (
                self._strata == stratum,
                np.zeros((self._draws.shape[1], len(weighted.T))),
            )
            np.add.at(grouped, self._groups[own], weighted[own])
            drawn = self._draws @ grouped
            totals += drawn[:, :-1] * (size / drawn[:, -1])[:, None]
        return totals

    def enough(self, examples: Numbers) -> bool:
        patients = len(np.unique(self._patients[examples > 0]))
        return bool(examples.sum() >= FEWEST and patients >= FEWEST_PATIENTS)

    def step(self, examples: Numbers, among: Numbers | None = None) -> float:
        """What one more outcome would add, in the heaviest of the notes that could have it.

        Outcomes come in clumps, as a name that is missed once is missed again in the next line.
        """
        held = np.bincount(self._patients, examples)
        clump = np.sqrt(held[held > 0].mean()) if held.any() else 1
        weights = self.weights if among is None or not among.any() else self.weights[among > 0]
        return float(clump * weights.max(initial=1))

    def share(self, right: Numbers, wrong: Numbers, steps: tuple[float, float]) -> Numbers:
        """Replicates of right / (right + wrong), with one more outcome of either kind."""
        right = right + steps[0] * self._unseen * (1 - self._wrong)
        return right / (right + wrong + steps[1] * self._unseen * self._wrong)

    def interval(self, replicates: Numbers, estimate: float) -> Interval:
        low, high = np.quantile(replicates, (self._tail, 1 - self._tail)).round(4).tolist()
        return min(low, estimate), max(high, estimate)


def _numbered(names: Sequence[object]) -> NDArray[np.int64]:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def _tail(patients: int) -> float:
    """Less than 2.5% where patients are few, as their spread is then itself uncertain.

    These are Hesterberg's expanded percentiles, with a series for Student's t.
    """
    free = max(patients - 1, 1)
    t = 1.96 + 2.37 / free + 2.82 / free**2
    return max(NormalDist().cdf(-t * ((free + 2) / free) ** 0.5), 0.002)
