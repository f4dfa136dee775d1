"""A softmax over the classes that the schema allows, trained by AdaGrad with dropout.

The weight of a feature for class `c` is at its slot plus `c`, so that a feature's weights share a
cache line and the table does not grow with the schema.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.models.hashed.codes import MOST_FEATURES, SLOT_BITS, SLOTS, UNIT, Features
from chartmark.text.compiled import Bools, Floats, Ints, compiled, mix

Weights = NDArray[np.int16]

GRAIN: Final = 1 / 1024
"""A trained weight is a whole number of these, which halves the table and zeroes the noise."""

_NEGLIGIBLE: Final = 0.03
"""A smaller error, which most examples soon have, is worth neither an update nor the next visit."""
_DAMPING: Final = 5.0
"""Added to AdaGrad's sums, so that a feature's first error does not set its weight outright."""


class ExampleRows(NamedTuple):
    """The row of each example among the features, and (examples, classes) arrays."""

    features: Features
    rows: Ints
    allowed: Bools
    possible: Bools
    prior: Floats
    """Fixed scores that the weights learn to correct. Callers add them when they predict."""


def share_out(groupings: Iterable[Ints], count: int, seed: int) -> Ints:
    """A fold for each example, keeping together the coarsest groups of which there are enough."""
    for keys in groupings:
        groups, group = np.unique(keys, return_inverse=True)
        if len(groups) >= 3 * count:
            break
    return np.random.default_rng(seed).permutation(len(groups))[group] % count


def pack(weights: Weights) -> dict[str, Any]:
    """Arrays to save, which leave out the zeros."""
    used = weights != 0
    return {"used": np.packbits(used), "weights": weights[used]}


def unpack(arrays: Mapping[str, Any], weights: Weights) -> None:
    """Put saved arrays back into an empty table."""
    used = np.unpackbits(arrays["used"], count=len(weights)).view(np.bool_)
    weights[np.flatnonzero(used)] = arrays["weights"]


def train(
    examples: ExampleRows, folds: Ints, epochs: int, rate: float, dropout: float, seed: int
) -> tuple[Weights, Floats]:
    """Train one model without each fold. Returns their mean, and each example's scores from the
    model that never saw it, so that none is spent on calibration alone.
    """
    rng, count = np.random.default_rng(seed), max(2, int(folds.max()) + 1)
    mean = np.zeros(SLOTS + examples.allowed.shape[1], np.int16)
    weights, squares = np.zeros(len(mean), np.float32), np.empty(SLOTS // 4, np.float32)
    unseen = np.empty(examples.allowed.shape, np.float32)
    for fold in range(count):
        held, used = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        order = np.concatenate([rng.permutation(used) for _ in range(epochs)])
        squares[:] = _DAMPING
        _descend(weights, squares, examples, order, rate, dropout, int(rng.integers(2**62)))
        unseen[held] = scores(
            weights, examples.features, examples.rows[held], examples.allowed[held]
        )
        _drain(weights, mean, count)
    return mean, unseen


@compiled
def _drain(weights: Floats, mean: Weights, count: int) -> None:
    """Move one of `count` models into their mean, leaving its table empty."""
    scale, limit = np.float32(1.0 / (GRAIN * count)), np.float32(32767 // count)
    for slot in range(len(weights)):
        mean[slot] += np.int16(np.rint(min(limit, max(-limit, weights[slot] * scale))))
        weights[slot] = 0.0


@compiled
def scores(weights: NDArray[Any], features: Features, rows: Ints, allowed: Bools) -> Floats:
    """(rows, classes), with minus infinity where a class is not allowed."""
    out = np.empty(allowed.shape, np.float32)
    slots, values = np.empty(MOST_FEATURES, np.uint32), np.empty(MOST_FEATURES, np.float32)
    for place in range(len(rows)):
        count = _read(features, rows[place], slots, values, 0.0, 0)
        _score(weights, slots[:count], values, allowed[place], out[place])
    return out


@compiled
def _descend(
    weights: Floats,
    squares: Floats,
    examples: ExampleRows,
    order: Ints,
    rate: float,
    dropout: float,
    seed: int,
) -> None:
    """Raise the summed probability of each example's possible classes, visiting them in `order`."""
    features, rows, allowed, possible, prior = examples
    slots, values = np.empty(MOST_FEATURES, np.uint32), np.empty(MOST_FEATURES, np.float32)
    score, error = np.empty(allowed.shape[1], np.float32), np.empty(allowed.shape[1], np.float32)
    resting = np.zeros(len(rows), np.bool_)
    for step, place in enumerate(order):
        if resting[place]:
            resting[place] = False
            continue
        count = _read(features, rows[place], slots, values, dropout, mix(seed, step))
        _score(weights, slots[:count], values, allowed[place], score)
        for answer in range(len(score)):
            score[answer] += prior[place, answer]
        error[:] = 0.0
        _add_softmax(score, possible[place], 1.0, error)
        _add_softmax(score, allowed[place], -1.0, error)
        size = np.float32(0.0)
        for change in error:
            size += change * change
        if size < _NEGLIGIBLE**2:
            resting[place] = True
            continue
        pace = np.float32(rate * (1.0 - step / len(order)))
        for at in range(count):
            squares[slots[at] >> 2] += size
            values[at] *= pace / np.sqrt(squares[slots[at] >> 2])
        for answer, change in enumerate(error):
            if abs(change) > _NEGLIGIBLE / 4:
                shifted = weights[answer:]
                for at in range(count):
                    shifted[slots[at]] += change * values[at]


@compiled
def _read(
    features: Features,
    row: int,
    slots: NDArray[np.uint32],
    values: Floats,
    dropout: float,
    state: int,
) -> int:
    """Write out an example's features, less a random share of them. Returns how many."""
    count, cut = 0, int(dropout * 1024)
    scale = np.float32(1.0 / (UNIT * (1.0 - dropout)))
    for code in features.codes[features.bounds[row] : features.bounds[row + 1]]:
        slots[np.uint64(count)] = code & (SLOTS - 1)
        values[np.uint64(count)] = np.float32(code >> SLOT_BITS) * scale
        state = state * 0x5851F42D4C957F2D + 1
        count += ((state >> 40) & 1023) >= cut
    return count


@compiled
def _score(
    weights: NDArray[Any], slots: NDArray[np.uint32], values: Floats, allowed: Bools, out: Floats
) -> None:
    for answer in range(len(allowed)):
        out[answer] = -np.inf
        if allowed[answer]:
            total = np.float32(0.0)
            for at in range(len(slots)):
                total += np.float32(weights[np.uint64(slots[at] + answer)]) * values[at]
            out[answer] = total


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
