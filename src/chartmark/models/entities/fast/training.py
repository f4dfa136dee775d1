"""Stochastic gradient training of one layer of tags, by marginal likelihood."""

import numpy as np

from chartmark.models.entities.fast.rows import FeatureRows
from chartmark.models.entities.tagging.lattice import (
    add_expectations,
    exponentiate,
    new_lattice,
    rule_out,
    sum_paths,
)
from chartmark.text.compiled import Bools, Doubles, Floats, Ints, compiled, mix
from chartmark.text.tags import END, OUTSIDE

_RATE = 0.1
_MISS, _FALSE_ALARM = 3.0, 1.5
"""The margins by which the right tag must win, in an entity and outside one (softmax-margin)."""
_AS_NEW = 0.7
"""How often a sentence is shown without the features that only its own note has, as a new note
would be. Otherwise a model with few labels learns the names by heart and finds no others."""
_NEGLIGIBLE = 1e-4
"""A token whose squared gradient is smaller is already right, and is not worth an update."""


@compiled
def _gather(
    rows: FeatureRows,
    token: int,
    dropout: Floats,
    local: Bools,
    as_new: bool,
    draw: int,
    active: Ints,
) -> int:
    """List the rows of the features that survive dropout, and count them."""
    context, types, spelling_bounds, spelling = rows
    count, kind = 0, types[token]
    low, width = spelling_bounds[kind], context.shape[1]
    for place in range(width + spelling_bounds[kind + 1] - low):
        row = context[token, place] if place < width else spelling[low + place - width]
        active[count] = row
        if row >= 0 and not (as_new and local[row]):
            count += (mix(draw, place) >> 20) & 0xFFFF >= dropout[row] * 65536
    return count


@compiled
def _add_known(tags: Ints, n: int, gradient: Floats, taken: Doubles) -> None:
    previous = 0
    for t in range(len(tags)):
        current = 0 if tags[t] == OUTSIDE else tags[t] % n + 1
        if previous >= 0:
            taken[previous, current] += 1.0
        if current:
            gradient[t, tags[t]] += 1.0
        previous = current if not current or tags[t] >= END * n else -1


@compiled
def train_layer(
    rows: FeatureRows,
    bounds: Ints,
    order: Ints,
    dropout: Floats,
    local: Bools,
    tags: Ints,
    states: Ints,
    odds: Doubles,
    seed: int,
) -> tuple[Floats, Doubles]:
    """Visit sentences (`bounds` of tokens) in `order`. Returns tag weights and step potentials.

    `dropout` and `local` (found in one note only) describe each feature. `odds` (states, labels)
    is 0 for a label that a token was checked for, and otherwise the weight of its having it.

    Besides a weight for each tag, a feature has one for each label, one for each position and
    one for any entity, so that a word seen only as a whole drug name also helps to begin one.
    """
    n, longest = odds.shape[1], np.diff(bounds).max()
    width = 5 * n + 5
    weights = np.zeros((len(dropout), width), np.float32)
    history = np.ones(len(dropout), np.float32)
    step_history = np.ones((n + 1, n + 1))
    steps, taken = np.ones((n + 1, n + 1)), np.zeros((n + 1, n + 1))
    lattice, potentials = new_lattice(longest, n), np.empty((longest, 4 * n + 1))
    gradient = np.empty((longest, 4 * n), np.float32)
    active = np.empty((longest, rows[0].shape[1] + np.diff(rows[2]).max() + 1), np.int64)
    counts, row = np.empty(longest, np.int64), np.empty(width, np.float32)
    scores = np.empty(4 * n, np.float32)
    partial = np.array([odds[state].any() for state in range(len(odds))])
    for visit in range(len(order)):
        first, last = bounds[order[visit]], bounds[order[visit] + 1]
        length, is_partial = last - first, False
        as_new = (mix(seed, visit) >> 20) & 0xFFFF < _AS_NEW * 65536
        for t in range(length):
            draw = mix(mix(seed, visit), t)
            counts[t] = _gather(rows, first + t, dropout, local, as_new, draw, active[t])
            row[:] = 0.0
            for place in range(counts[t]):
                feature = weights[active[t, place]]
                for column in range(width):
                    row[column] += feature[column]
            _spread(row, n, scores)
            is_partial |= partial[states[first + t]]
            if tags[first + t] != OUTSIDE:
                scores[tags[first + t]] -= _MISS
            elif not partial[states[first + t]]:
                scores += np.float32(_FALSE_ALARM)
            exponentiate(scores, potentials, t)
        gradient[:length], taken[:] = 0.0, 0.0
        sum_paths(potentials, length, steps, lattice)
        add_expectations(potentials, length, steps, lattice, -1.0, gradient, taken)
        if is_partial:
            rule_out(tags[first:last], states[first:last], odds, potentials)
            sum_paths(potentials, length, steps, lattice)
            add_expectations(potentials, length, steps, lattice, 1.0, gradient, taken)
        else:
            _add_known(tags[first:last], n, gradient, taken)

        pace = _RATE * min(1.0, 2.0 - 2.0 * visit / len(order))
        for t in range(length):
            size = _size(gradient[t])
            if size > _NEGLIGIBLE:
                _share(gradient[t], n, row)
                for place in range(counts[t]):
                    history[active[t, place]] += size
                    stride = np.float32(pace / np.sqrt(history[active[t, place]]))
                    feature = weights[active[t, place]]
                    for column in range(width):
                        feature[column] += stride * row[column]
        _update_steps(steps, step_history, taken, pace)
    folded = np.empty((len(dropout), 4 * n), np.float32)
    for feature_row in range(len(dropout)):
        _spread(weights[feature_row], n, scores)
        for tag in range(4 * n):
            folded[feature_row, tag] = scores[tag] * (1 - dropout[feature_row])
    return folded, steps


@compiled
def _spread(row: Floats, n: int, scores: Floats) -> None:
    """Each tag's own weight plus those it shares."""
    for position in range(4):
        shared = row[5 * n + position] + row[5 * n + 4]
        for a in range(n):
            scores[position * n + a] = row[position * n + a] + row[4 * n + a] + shared


@compiled
def _size(gradient: Floats) -> float:
    total = np.float32(0.0)
    for tag in range(len(gradient)):
        total += gradient[tag] * gradient[tag]
    return float(total)


@compiled
def _share(gradient: Floats, n: int, row: Floats) -> None:
    """Write the gradient of own and shared weights to `row`."""
    row[4 * n :] = 0.0
    for position in range(4):
        total = np.float32(0.0)
        for a in range(n):
            value = gradient[position * n + a]
            row[position * n + a] = value
            row[4 * n + a] += value
            total += value
        row[5 * n + position] = total
        row[5 * n + 4] += 0.5 * total


@compiled
def _update_steps(steps: Doubles, history: Doubles, gradient: Doubles, pace: float) -> None:
    for a in range(len(steps)):
        for b in range(len(steps)):
            if abs(gradient[a, b]) > 1e-3:
                history[a, b] += gradient[a, b] ** 2
                steps[a, b] *= np.exp(pace * gradient[a, b] / np.sqrt(history[a, b]))
