"""The report's tables of rounds and of test sources, as means over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final

from chartmark.active.checkpoints import label_of
from chartmark.active.corrections import Corrections
from chartmark.simulation.steps import Layer, LayerScores, Round, Step, by_run

_WORK: Final = ("notes", "words", "expert_seconds", "unaided_seconds", "training_seconds")


@dataclass(frozen=True, slots=True)
class MeanF1:
    micro: float
    macro: float
    weighted: float
    labels: Mapping[str, float]
    """Only labels that the scored notes have."""


@dataclass(frozen=True, slots=True)
class MeanRound:
    work: Mapping[str, float]
    """Notes, words, entities, each kind of correction, their sum, and the seconds."""
    counts: Mapping[Layer, Mapping[str, float]]
    f1: Mapping[Layer, MeanF1]


@dataclass(frozen=True, slots=True)
class RoundTable:
    """One strategy's rounds. `stops` has the round at which each seed levelled off, if it did."""

    strategy: str
    seeds: int
    scored_on: str
    rounds: Sequence[MeanRound]
    total: Mapping[str, float]
    stops: Sequence[int]


def round_tables(steps: Iterable[Step]) -> list[RoundTable]:
    """A table for each strategy of one model."""
    tables = []
    for strategy, runs in by_run(step for step in steps if step.round).items():
        each = [[step.round for step in run if step.round] for run in runs.values()]
        rounds = [_mean_round(same) for same in zip(*each, strict=False)]
        total = {name: sum(one.work[name] for one in rounds) for name in rounds[0].work}
        stops = (next((n for n, r in enumerate(run, 1) if r.levelled_off), 0) for run in each)
        stopped = sorted(filter(None, stops))
        tables.append(RoundTable(strategy, len(runs), each[0][0].scored_on, rounds, total, stopped))
    return tables


def source_scores(steps: Iterable[Step]) -> list[dict[str, dict[Layer, MeanF1]]]:
    """For each test source, the scores of one model at the last step of each strategy."""
    last = {name: [run[-1].tests for run in runs.values()] for name, runs in by_run(steps).items()}
    count = min((len(tests) for seeds in last.values() for tests in seeds), default=0)
    return [
        {name: _mean_f1([tests[place] for tests in seeds]) for name, seeds in last.items()}
        for place in range(count)
    ]


def _mean_round(rounds: Sequence[Round]) -> MeanRound:
    counts = {
        layer: {label: fmean(r.counts[layer][label] for r in rounds) for label in labels}
        for layer, labels in rounds[0].counts.items()
    }
    work = {name: fmean(getattr(r, name) for r in rounds) for name in _WORK}
    work |= {k: fmean(getattr(r.corrections, k) for r in rounds) for k in Corrections._fields}
    work["corrections"] = fmean(sum(r.corrections) for r in rounds)
    work["entities"] = sum(counts["entities"].values())
    return MeanRound(work, counts, _mean_f1([r.scores for r in rounds]))


def _mean_f1(seeds: Sequence[LayerScores]) -> dict[Layer, MeanF1]:
    means = {}
    for layer, first in seeds[0].items():
        each = [scores[layer] for scores in seeds]
        present = [label for label, score in first.labels.items() if score.support]
        means[layer] = MeanF1(
            fmean(scores.micro.f1 for scores in each),
            fmean(scores.macro.f1 for scores in each),
            fmean(scores.weighted.f1 for scores in each),
            {label: fmean(scores.labels[label].f1 for scores in each) for label in present},
        )
    return means


def mean_of(steps: Iterable[Step], figure: str) -> float:
    return fmean(getattr(step, figure) for step in steps)


def unlearned(steps: Iterable[Step]) -> list[str]:
    """The labels that the rule to stop did not call learned at one of these steps."""
    keys = (key for step in steps for key, learned in step.learned.items() if not learned)
    return sorted({label_of(key) for key in keys} - {""})


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.{int(seconds < 10)}f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes:02} min" if hours else f"{minutes} min"
