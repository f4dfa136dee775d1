"""Sums over all BIOES tag sequences of one sentence.

A token's potentials are laid out as `position * labels + label`, then one for outside. Only the
step from one entity (or outside, number 0) to the next has a learned weight, so a token costs
(labels + 1) squared, not (4 labels + 1) squared.
"""

import numpy as np

from chartmark.text.compiled import Doubles, Floats, Ints, compiled
from chartmark.text.tags import OUTSIDE

FLOOR = 0.02
"""Spans less likely than this are not reported."""

OPEN, WITHIN, CLOSED, AFTER_OPEN, AFTER_WITHIN, AFTER_CLOSED = range(6)
"""Planes of the lattice, each (tokens + 1, labels + 1). The first three hold the weight of
reaching a token ready to open an entity, within one, or with one just closed; the others hold
the weight of finishing the sentence from those three states."""


@compiled
def new_lattice(tokens: int, labels: int) -> Doubles:
    return np.zeros((6, tokens + 1, labels + 1))


@compiled
def exponentiate(scores: Floats, potentials: Doubles, token: int) -> None:
    """A polynomial squared eight times, because the library's exp does not vectorise."""
    for tag in range(len(scores)):
        x = min(max(np.float64(scores[tag]), -40.0), 40.0) / 256.0
        y = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0)))
        for _ in range(8):
            y *= y
        potentials[token, tag] = y
    potentials[token, len(scores)] = 1.0


@compiled
def rule_out(tags: Ints, states: Ints, odds: Doubles, potentials: Doubles) -> None:
    """Keep the known tag of each token; one with none may be outside or of an unchecked label."""
    n = odds.shape[1]
    for t in range(len(tags)):
        for tag in range(4 * n):
            if tag != tags[t]:
                potentials[t, tag] *= odds[states[t], tag % n] if tags[t] == OUTSIDE else 0.0
        if tags[t] != OUTSIDE:
            potentials[t, 4 * n] = 0.0


@compiled
def sum_paths(potentials: Doubles, length: int, steps: Doubles, lattice: Doubles) -> None:
    """Forward and backward passes. Rescales `potentials` so that products are probabilities."""
    n = len(steps) - 1
    lattice[WITHIN, 0], lattice[CLOSED, 0] = 0.0, 0.0
    lattice[CLOSED, 0, 0] = 1.0
    for t in range(length):
        p, opening, within = potentials[t], lattice[OPEN, t], lattice[WITHIN, t]
        next_within, closed = lattice[WITHIN, t + 1], lattice[CLOSED, t + 1]
        opening[:] = 0.0
        for a in range(n + 1):
            weight = lattice[CLOSED, t, a]
            for b in range(n + 1):
                opening[b] += weight * steps[a, b]
        total = closed[0] = opening[0] * p[4 * n]
        for a in range(n):
            next_within[a + 1] = opening[a + 1] * p[a] + within[a + 1] * p[n + a]
            closed[a + 1] = within[a + 1] * p[2 * n + a] + opening[a + 1] * p[3 * n + a]
            total += next_within[a + 1] + closed[a + 1]
        if t == length - 1:
            total = closed.sum()
        scale = 1.0 / total
        for a in range(n + 1):
            next_within[a] *= scale
            closed[a] *= scale
        for tag in range(4 * n + 1):
            p[tag] *= scale
    lattice[AFTER_WITHIN, length], lattice[AFTER_CLOSED, length] = 0.0, 1.0
    for t in range(length - 1, -1, -1):
        p, opening = potentials[t], lattice[AFTER_OPEN, t]
        within, closed = lattice[AFTER_WITHIN, t + 1], lattice[AFTER_CLOSED, t + 1]
        opening[0] = p[4 * n] * closed[0]
        for a in range(n):
            opening[a + 1] = p[a] * within[a + 1] + p[3 * n + a] * closed[a + 1]
            lattice[AFTER_WITHIN, t, a + 1] = (
                p[n + a] * within[a + 1] + p[2 * n + a] * closed[a + 1]
            )
        for a in range(n + 1):
            weight = 0.0
            for b in range(n + 1):
                weight += steps[a, b] * opening[b]
            lattice[AFTER_CLOSED, t, a] = weight


@compiled
def add_expectations(
    potentials: Doubles,
    length: int,
    steps: Doubles,
    lattice: Doubles,
    sign: float,
    tags: Floats,
    taken: Doubles,
) -> None:
    """Add each tag's probability at each token to `tags`, and each step's count to `taken`."""
    n = len(steps) - 1
    for t in range(length):
        p, opening, within = potentials[t], lattice[OPEN, t], lattice[WITHIN, t]
        on, off = lattice[AFTER_WITHIN, t + 1], lattice[AFTER_CLOSED, t + 1]
        for a in range(n):
            tags[t, a] += sign * opening[a + 1] * p[a] * on[a + 1]
            tags[t, n + a] += sign * within[a + 1] * p[n + a] * on[a + 1]
            tags[t, 2 * n + a] += sign * within[a + 1] * p[2 * n + a] * off[a + 1]
            tags[t, 3 * n + a] += sign * opening[a + 1] * p[3 * n + a] * off[a + 1]
        for a in range(n + 1):
            weight = lattice[CLOSED, t, a]
            if weight * lattice[AFTER_CLOSED, t, a] > 1e-4:
                for b in range(n + 1):
                    taken[a, b] += sign * weight * steps[a, b] * lattice[AFTER_OPEN, t, b]


@compiled
def add_spans(
    potentials: Doubles,
    length: int,
    lattice: Doubles,
    origin: float,
    floor: float,
    found: list[float],
) -> None:
    """Append (first, last, label, probability) for every span at least as likely as the floor."""
    n = lattice.shape[2] - 1
    for first in range(length):
        for a in range(n):
            opening = lattice[OPEN, first, a + 1]
            if opening * lattice[AFTER_OPEN, first, a + 1] < floor:
                continue
            ending = opening * potentials[first, 3 * n + a]
            going = opening * potentials[first, a]
            for last in range(first + 1, length + 1):
                probability = ending * lattice[AFTER_CLOSED, last, a + 1]
                if probability >= floor:
                    found.extend((origin + first, origin + last, float(a), min(probability, 1.0)))
                if going * lattice[AFTER_WITHIN, last, a + 1] < floor:
                    break
                ending = going * potentials[last, 2 * n + a]
                going *= potentials[last, n + a]
