"""A softmax over the classes that the schema allows, trained by AdaGrad with dropout.

The weight of a feature for class `c` is at its slot plus `c`, so that a feature's weights share a
cache line and the table does not grow with the schema.
"""

from typing import Final

import numpy as np

from chartmark.models.relations.fast.features import (
    MOST_FEATURES,
    SLOT_BITS,
    SLOTS,
    UNIT,
    Features,
)
from chartmark.text.compiled import Bools, Floats, Ints, compiled, mix

_NEGLIGIBLE: Final = 0.005
"""A smaller error is not worth an update, and most pairs soon have one."""


@compiled
def _unpack(
    features: Features, row: int, slots: Ints, values: Floats, dropout: float, state: int
) -> int:
    """Write out a pair's features, less a random share of them. Returns how many."""
    count, cut = 0, int(dropout * 1024)
    scale = np.float32(1.0 / (UNIT * (1.0 - dropout)))
    for code in features.codes[features.bounds[row] : features.bounds[row + 1]]:
        slots[count] = code & (SLOTS - 1)
        values[count] = np.float32(code >> SLOT_BITS) * scale
        state = state * 0x5851F42D4C957F2D + 1
        count += ((state >> 40) & 1023) >= cut
    return count


@compiled
def _score(
    weights: Floats, slots: Ints, values: Floats, count: int, allowed: Bools, out: Floats
) -> None:
    for answer in range(len(allowed)):
        total = np.float32(-np.inf)
        if allowed[answer]:
            total = np.float32(0.0)
            for at in range(count):
                total += weights[np.uint64(slots[at] + answer)] * values[at]
        out[answer] = total


@compiled
def scores(weights: Floats, features: Features, rows: Ints, allowed: Bools) -> Floats:
    """(rows, classes), with minus infinity where a class is not allowed."""
    out = np.empty(allowed.shape, np.float32)
    slots, values = np.empty(MOST_FEATURES, np.int64), np.empty(MOST_FEATURES, np.float32)
    for place in range(len(rows)):
        count = _unpack(features, rows[place], slots, values, 0.0, 0)
        _score(weights, slots, values, count, allowed[place], out[place])
    return out


@compiled
def _add_softmax(score: Floats, among: Bools, sign: float, out: Floats) -> None:
    top, total = -np.inf, 0.0
    for answer in range(len(score)):
        if among[answer]:
            top = max(top, score[answer])
    for answer in range(len(score)):
        if among[answer]:
            total += np.exp(score[answer] - top)
    for answer in range(len(score)):
        if among[answer]:
            out[answer] += sign * np.exp(score[answer] - top) / total


@compiled
def descend(
    weights: Floats,
    squares: Floats,
    features: Features,
    rows: Ints,
    allowed: Bools,
    possible: Bools,
    importance: Floats,
    order: Ints,
    rate: float,
    dropout: float,
    seed: int,
    P: Floats,
) -> None:
    """Raise the summed probability of each pair's possible classes, visiting them in `order`."""
    slots, values = np.empty(MOST_FEATURES, np.int64), np.empty(MOST_FEATURES, np.float32)
    score, error = np.empty(allowed.shape[1], np.float32), np.empty(allowed.shape[1], np.float32)
    for step, place in enumerate(order):
        count = _unpack(features, rows[place], slots, values, dropout, mix(seed, step))
        _score(weights, slots, values, count, allowed[place], score)
        error[:] = 0.0
        for answer in range(len(score)):
            if possible[place, answer]:
                score[answer] -= P[3]
        _add_softmax(score, possible[place], importance[place], error)
        _add_softmax(score, allowed[place], -importance[place], error)
        size = np.float32(0.0)
        for answer in range(len(error)):
            size += error[answer] * error[answer]
        if size < _NEGLIGIBLE**2:
            continue
        pace = np.float32(rate * (1.0 - P[0] * step / len(order)))
        for at in range(count):
            shared = np.uint64(slots[at] >> 2)
            squares[shared] += size
            values[at] *= pace / np.sqrt(squares[shared] + P[1])
        error[0] *= P[2]
        for answer in range(len(error)):
            change = error[answer]
            if abs(change) > _NEGLIGIBLE / 4:
                for at in range(count):
                    weights[np.uint64(slots[at] + answer)] += change * values[at]


def softmax(score: Floats) -> Floats:
    raised = np.exp(score - score.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True), np.float32)
