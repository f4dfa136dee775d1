"""From counts of right and wrong answers to precision, recall and F1."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Interval = tuple[float, float]


class Counts(NamedTuple):
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0


@dataclass(frozen=True, slots=True)
class Score:
    """Fractions from 0 to 1, with 0 where undefined. Support counts the gold annotations.

    The 95% intervals are None where they were not asked for, or there are too few to tell.
    """

    precision: float
    recall: float
    f1: float
    support: int
    interval: Interval | None = field(default=None, compare=False)
    """Of F1."""
    precision_interval: Interval | None = field(default=None, compare=False)
    recall_interval: Interval | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Scores:
    """One layer's score for each label, and their three averages."""

    micro: Score
    macro: Score
    weighted: Score
    labels: Mapping[str, Score]


@dataclass(frozen=True, slots=True)
class RelationScores(Scores):
    """Detection asks only whether a pair is related, whatever the label and direction."""

    detection: Score


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def score(counts: Counts) -> Score:
    hits, false_alarms, misses = counts
    return Score(
        _ratio(hits, hits + false_alarms),
        _ratio(hits, hits + misses),
        _ratio(2 * hits, 2 * hits + false_alarms + misses),
        hits + misses,
    )


def score_labels(notes: Iterable[Mapping[str, Counts]]) -> Scores:
    """Pool each note's counts by label and score them."""
    by_label = defaultdict(list)
    for note in notes:
        for label, counts in note.items():
            by_label[label].append(counts)
    pooled = {label: total(by_label[label]) for label in sorted(by_label)}
    labels = {label: score(counts) for label, counts in pooled.items()}
    each = list(labels.values())
    return Scores(
        micro=score(total(pooled.values())),
        macro=average(each, [1] * len(each)),
        weighted=average(each, [one.support for one in each]),
        labels=labels,
    )


def average(scores: Sequence[Score], weights: Sequence[float]) -> Score:
    def mean(values: Iterable[float]) -> float:
        return _ratio(sum(v * w for v, w in zip(values, weights, strict=True)), sum(weights))

    return Score(
        mean(one.precision for one in scores),
        mean(one.recall for one in scores),
        mean(one.f1 for one in scores),
        sum(one.support for one in scores),
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
