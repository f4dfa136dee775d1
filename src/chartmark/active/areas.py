"""The area under each learning curve, and its difference from random order, seed by seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from chartmark.active.steps import Step

LEVEL: Final = 0.95


@dataclass(frozen=True, slots=True)
class Area:
    """The mean F1 over the costs that every run covers. `gain` is over the baseline's, and `margin`
    half the width of its paired t interval, which takes two seeds.
    """

    mean: float
    gain: float | None = None
    margin: float | None = None


def areas(
    runs: Mapping[str, Mapping[int, Sequence[Step]]], measure: str, baseline: str
) -> dict[str, Area]:
    """For each strategy, given the steps of its seeds in order. Empty if they share no range."""
    from scipy.special import stdtrit

    every = [run for seeds in runs.values() for run in seeds.values()]
    low = max((getattr(run[0], measure) for run in every), default=0)
    high = min((getattr(run[-1], measure) for run in every), default=0)
    if low >= high:
        return {}

    def area(run: Sequence[Step]) -> float:
        cost, f1 = np.array([(getattr(step, measure), step.f1) for step in run]).T
        knots = np.unique(cost.clip(low, high))
        return float(np.trapezoid(np.interp(knots, cost, f1), knots) / (high - low))

    each = {name: {seed: area(run) for seed, run in own.items()} for name, own in runs.items()}
    found = {}
    for name, own in each.items():
        others = {} if name == baseline else each.get(baseline, {})
        gains = np.array([own[seed] - others[seed] for seed in own if seed in others])
        margin = None
        if (count := len(gains)) > 1:
            margin = float(stdtrit(count - 1, (1 + LEVEL) / 2) * gains.std(ddof=1) / count**0.5)
        gain = float(gains.mean()) if count else None
        found[name] = Area(float(np.mean(list(own.values()))), gain, margin)
    return found
