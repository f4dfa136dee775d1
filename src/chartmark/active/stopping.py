"""Whether more annotation will pay, for each layer and each label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, Literal

from chartmark.active.checkpoints import GROWTH, Checkpoint, label_name, summed

FEW: Final = 50
"""With fewer confirmed examples, a label is never called learned."""
SMALL_GAIN: Final = 0.016
"""What reading all the rest may be expected to add to F1, for the work to count as done."""

_FEW_EDITS: Final = 20
_FALLEN: Final = 0.45
"""Of the highest rate of corrections, or of one for each annotation if that is less."""

State = Literal["lacks examples", "never predicted", "too early", "improving", "learned"]


@dataclass(frozen=True, slots=True)
class Signal:
    layer: str
    label: str
    """Empty for the layer as a whole."""
    state: State
    examples: int
    change: float | None
    """The share of predictions on unread text that the last fifth of the work has changed."""
    corrections: float | None
    """For each annotation, lately."""
    peak_corrections: float | None
    levelled_off: bool | None
    """The published rule, on validation notes. None without enough of them."""


@dataclass(frozen=True, slots=True)
class Signals:
    words: int
    signals: list[Signal]

    @property
    def stop(self) -> bool:
        """Whether each layer is learned as a whole. Rare labels may still need a search."""
        layers = [signal for signal in self.signals if not signal.label]
        return bool(layers) and all(signal.state == "learned" for signal in layers)


def levelled_off(f1s: Sequence[float], min_gain: float) -> bool:
    """Whether the last two rounds each gained too little. A score of 0 has yet to take off."""
    if len(f1s) < 3 or not f1s[-1]:
        return False
    return max(f1s[-1] - f1s[-2], f1s[-2] - f1s[-3]) < min_gain


def expected_gain(change: float, growth: float) -> float:
    """The F1 that multiplying the words read by `growth` may add, on a learning curve whose error
    falls as their square root. The factor was fitted on held-out training notes of four corpora.
    """
    return float(1.5 * change * (1 - max(growth, 1) ** -0.5))


def outlook(
    points: Sequence[Checkpoint],
    examples: Mapping[str, Mapping[str, int]],
    pool_words: int,
    min_gain: float = 0.01,
) -> Signals:
    """As of the last checkpoint. `examples` counts the confirmed ones of each layer and label."""
    last, spaced = points[-1], _spaced(points)
    windows = [
        summed(p.edits for p in points if a.words < p.words <= b.words) for a, b in pairwise(spaced)
    ]

    def signal(layer: str, label: str, count: int) -> Signal:
        key = label_name(layer, label)
        change = None if last.change is None else last.change.get(key)
        edits = (window.get(key, (0, 0)) for window in windows)
        rates = [wrong / max(wanted, _FEW_EDITS) for wrong, wanted in edits]
        rate, peak = (rates[-1], max(rates)) if rates[1:] and any(rates) else (None, None)
        f1s = [point.f1[key] for point in spaced if key in point.f1]
        level = levelled_off(f1s, min_gain) if f1s[2:] else None
        fallen = None if rate is None else rate <= _FALLEN * min(max(rates), 1)
        seconded = level or fallen or (level is None and fallen is None)
        state: State = "improving"
        if count < FEW:
            state = "lacks examples"
        elif not last.predicted.get(key):
            state = "never predicted"
        elif change is None:
            state = "too early"
        elif expected_gain(change, pool_words / last.words) <= SMALL_GAIN and seconded:
            state = "learned"
        return Signal(layer, label, state, count, change, rate, peak, level)

    return Signals(
        last.words,
        [
            signal(layer, label, count)
            for layer, counts in examples.items()
            for label, count in [("", sum(counts.values())), *counts.items()]
        ],
    )


def _spaced(points: Sequence[Checkpoint]) -> list[Checkpoint]:
    """The last checkpoint, and those a fifth apart before it."""
    kept = [points[-1]]
    for point in reversed(points):
        if point.words * GROWTH <= kept[-1].words:
            kept.append(point)
    return kept[::-1]
