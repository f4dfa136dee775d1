"""Scores class by class: along the curves, and at the last step."""

from collections.abc import Mapping, Sequence
from math import isclose
from statistics import fmean, stdev
from typing import NamedTuple

from chartmark.simulation.steps import PASSIVE, Step, by_run

Series = dict[str, list[tuple[float, float]]]
"""For each strategy, the mean share labelled and the mean value at each step."""


class Cell(NamedTuple):
    mean: float
    sd: float | None


class ClassRow(NamedTuple):
    name: str
    is_average: bool
    passive: float | None
    cells: Mapping[str, Cell]
    best: Sequence[str]
    """The strategies with the highest mean, or none if all are level."""


def f1s(step: Step) -> dict[tuple[str, bool], float]:
    """By name and whether it is an average. A class with no test example has no score."""
    if not step.tests:
        return {}
    scores = step.tests[0][step.layer]
    found = {(label, False): own.f1 for label, own in scores.labels.items() if own.support}
    names = ("detection", "micro", "macro", "weighted")
    return found | {(n.capitalize(), True): s.f1 for n in names if (s := getattr(scores, n, None))}


def class_rows(steps: Sequence[Step]) -> list[ClassRow]:
    """One model's F1 at the last step, which is fixed beforehand and not chosen by any score."""
    last = {name: [f1s(r[-1]) for r in runs.values()] for name, runs in by_run(steps).items()}
    passive, rows = last.pop(PASSIVE, [{}])[0], []
    for key in f1s(steps[-1]):
        each = {name: [seed[key] for seed in seeds] for name, seeds in last.items()}
        cells = {n: Cell(fmean(x), stdev(x) if len(x) > 1 else None) for n, x in each.items()}
        top = max(cell.mean for cell in cells.values())
        best = [name for name, cell in cells.items() if isclose(cell.mean, top)]
        rows.append(ClassRow(*key, passive.get(key), cells, best if len(best) < len(cells) else []))
    return rows


def class_series(steps: Sequence[Step]) -> dict[str, Series]:
    """A chart's title and lines for each class and average, and for the rates and the time."""
    charts: dict[str, Series] = {}
    for name, runs in by_run(steps).items():
        for same in zip(*runs.values(), strict=False):
            share, each = fmean(step.share for step in same), [_plotted(step) for step in same]
            for title in each[0]:
                line = charts.setdefault(title, {}).setdefault(name, [])
                line.append((share, fmean(seed[title] for seed in each)))
    return charts


def _plotted(step: Step) -> dict[str, float]:
    scores = sorted(f1s(step).items(), key=lambda item: not item[0][1])
    found = {f"{name} F1" if average else f"F1 of {name}": f1 for (name, average), f1 in scores}
    if step.strategy == PASSIVE:
        return found
    rates = {"Tokens read (TAR)": step.tar, "Characters read (CAR)": step.car}
    return found | rates | {"Seconds a step": step.seconds}
