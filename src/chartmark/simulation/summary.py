"""What a simulation shows: each strategy's mean learning curve, its area and what it costs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray

from chartmark.active import Unit
from chartmark.simulation.steps import PASSIVE, Layer, Step, by_run

LEVEL: Final = 0.95
Measure = Literal["examples", "words"]
MEASURES: Final[tuple[Measure, ...]] = ("examples", "words")
LEVELS: Final = (90, 95, 99)
"""Percentages of the full-data F1."""
BASELINE: Final = "random"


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


@dataclass(frozen=True, slots=True, eq=False)
class Curve:
    """F1 against cost: the mean and standard deviation over seeds."""

    cost: NDArray[np.float64]
    mean: NDArray[np.float64]
    sd: NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Need:
    """The cost at which a mean curve first reaches a level.

    With `at_start` the curve began above the level, so `amount` is only an upper bound. `ratio`
    is to the cost in random order, where both costs are known exactly.
    """

    amount: float
    at_start: bool = False
    ratio: float | None = None


@dataclass(frozen=True, slots=True)
class CurveSummary:
    """One model with one strategy, over its seeds. `needs[measure][level]` is None if unreached."""

    model: str
    strategy: str
    layer: Layer
    unit: Unit
    seeds: int
    passive_f1: float | None
    curves: Mapping[Measure, Curve]
    areas: Mapping[Measure, Area]
    needs: Mapping[Measure, Mapping[int, Need | None]]
    mean_seconds: float
    min_seconds: float
    max_seconds: float
    final_f1: float
    final_f1_sd: float | None
    share: float
    tar: float
    car: float
    last: Sequence[Step]
    """Each seed's last step."""
    stops: Sequence[Step]
    """The step at which the rule to stop first fired, for each seed where it did."""


def summarise(steps: Iterable[Step]) -> list[CurveSummary]:
    """A summary for each model and strategy, in the order of the steps. Passive rows get none."""
    groups: dict[tuple[str, Layer, Unit], list[Step]] = defaultdict(list)
    for step in steps:
        groups[step.model, step.layer, step.unit].append(step)
    summaries: list[CurveSummary] = []
    for strategies in map(by_run, groups.values()):
        passive = strategies.pop(PASSIVE, None)
        goal = fmean(run[0].f1 for run in passive.values()) if passive else None
        under = {measure: areas(strategies, measure, BASELINE) for measure in MEASURES}
        each = {
            name: _summary(runs, goal, {m: own[name] for m, own in under.items() if own})
            for name, runs in strategies.items()
        }
        baseline = each.get(BASELINE)
        summaries += (_compared(one, baseline) if baseline else one for one in each.values())
    return summaries


def _summary(
    by_seed: Mapping[int, Sequence[Step]], passive_f1: float | None, under: Mapping[Measure, Area]
) -> CurveSummary:
    runs = list(by_seed.values())
    steps, last = [step for run in runs for step in run], [run[-1] for run in runs]
    curves = {measure: _curve(runs, measure) for measure in MEASURES}
    seconds = [step.seconds for step in steps]
    return CurveSummary(
        model=steps[0].model,
        strategy=steps[0].strategy,
        layer=steps[0].layer,
        unit=steps[0].unit,
        seeds=len(runs),
        passive_f1=passive_f1,
        curves=curves,
        areas=under,
        needs={
            # A share of a score of zero is no goal at all.
            measure: {x: _need(curve, passive_f1 * x / 100) if passive_f1 else None for x in LEVELS}
            for measure, curve in curves.items()
        },
        mean_seconds=fmean(seconds),
        min_seconds=min(seconds),
        max_seconds=max(seconds),
        final_f1=fmean(step.f1 for step in last),
        final_f1_sd=stdev(step.f1 for step in last) if len(last) > 1 else None,
        share=fmean(step.share for step in last),
        tar=fmean(step.tar for step in last),
        car=fmean(step.car for step in last),
        last=last,
        stops=[first for run in runs if (first := next((s for s in run if s.stop), None))],
    )


def _curve(runs: Sequence[Sequence[Step]], measure: Measure) -> Curve:
    """Average the runs at equal cost, since the same step costs each seed a different amount.

    The curve starts once every run has a model. A run that has ended keeps its last score;
    dropping it would make the mean jump.
    """
    points = [{getattr(step, measure): step.f1 for step in run} for run in runs]
    start = max(min(run) for run in points)
    cost = np.array(sorted({x for run in points for x in run if x >= start}), dtype=np.float64)
    f1 = np.array([np.interp(cost, list(run), list(run.values())) for run in points])
    return Curve(cost, f1.mean(axis=0), f1.std(axis=0, ddof=min(1, len(runs) - 1)))


def _need(curve: Curve, goal: float) -> Need | None:
    # The margin keeps a score that equals the goal from missing it by a rounding error.
    reached = np.flatnonzero(curve.mean >= goal - 1e-12)
    if not reached.size:
        return None
    if reached[0] == 0:
        return Need(float(curve.cost[0]), at_start=True)
    crossing = slice(reached[0] - 1, reached[0] + 1)
    return Need(float(np.interp(goal, curve.mean[crossing], curve.cost[crossing])))


def _compared(summary: CurveSummary, baseline: CurveSummary) -> CurveSummary:
    def with_ratio(need: Need | None, other: Need | None) -> Need | None:
        if need is None or other is None or need.at_start or other.at_start:
            return need
        return replace(need, ratio=need.amount / other.amount)

    needs = {
        measure: {x: with_ratio(need, baseline.needs[measure][x]) for x, need in levels.items()}
        for measure, levels in summary.needs.items()
    }
    return replace(summary, needs=needs)
