"""The forward and backward passes, against a sum over every segmentation."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from chartmark.models.entities.fast import lattice as crf


def segmentations(first, length, labels):
    """Lists of (first, last, label); label -1 is one token outside."""
    if first == length:
        yield []
        return
    heads = [(first, last, a) for last in range(first + 1, length + 1) for a in range(labels)]
    for head in [(first, first + 1, -1), *heads]:
        for rest in segmentations(head[1], length, labels):
            yield [head, *rest]


def tags_of(path, n):
    for first, last, label in path:
        positions = [3] if last - first == 1 else [0, *[1] * (last - first - 2), 2]
        yield from ([4 * n] if label < 0 else [position * n + label for position in positions])


def brute_force(potentials, steps):
    length, n = len(potentials), len(steps) - 1
    tags, taken, spans, total = np.zeros_like(potentials), np.zeros_like(steps), Counter(), 0
    for path in segmentations(0, length, n):
        at = np.arange(length), list(tags_of(path, n))
        moves = list(pairwise([0, *(label + 1 for _, _, label in path)]))
        weight = potentials[at].prod() * np.prod([steps[move] for move in moves])
        total += weight
        tags[at] += weight
        for move in moves:
            taken[move] += weight
        spans.update({span: weight for span in path if span[2] >= 0})
    return tags[:, :-1] / total, taken / total, {k: v / total for k, v in spans.items()}


@pytest.mark.filterwarnings("ignore:(?s).*reflected list")
@pytest.mark.parametrize(("length", "n"), [(1, 1), (2, 3), (5, 2)])
def test_marginals_match_brute_force(length, n):
    rng = np.random.default_rng(length)
    potentials = np.exp(rng.normal(size=(length, 4 * n + 1)))
    steps = np.exp(rng.normal(size=(n + 1, n + 1)))
    expected = brute_force(potentials, steps)

    lattice = crf.new_lattice(length + 2, n) + 9  # As a longer sentence would leave it.
    tags, taken, found = np.zeros((length, 4 * n), np.float32), np.zeros_like(steps), [0.0]
    crf.sum_paths(potentials, length, steps, lattice)
    crf.add_expectations(potentials, length, steps, lattice, 1.0, tags, taken)
    crf.add_spans(potentials, length, lattice, 0.0, 1e-12, found)

    assert tags == pytest.approx(expected[0], abs=1e-6)
    assert taken == pytest.approx(expected[1], abs=1e-3)
    spans = {(a, b, label): p for a, b, label, p in np.reshape(found[1:], (-1, 4)).tolist()}
    assert spans == pytest.approx(expected[2])


def test_potentials_are_exponentials_that_never_overflow():
    scores, potentials = np.array([-1e9, -3, 0, 12, 1e9], np.float32), np.empty((1, 6))
    crf.exponentiate(scores, potentials, 0)
    assert potentials[0] == pytest.approx(np.exp([-40, -3, 0, 12, 40, 0]), rel=1e-3)
