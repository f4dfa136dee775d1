"""The forward and backward passes, against a sum over every segmentation."""

from collections import Counter

import numpy as np
import pytest

from chartmark.models.entities.tagging import lattice as crf
from tests.models.entities.paths import weighed_paths


def brute_force(potentials, steps):
    tags, taken, spans, total = np.zeros_like(potentials), np.zeros_like(steps), Counter(), 0
    for path, at, moves, weight in weighed_paths(potentials, steps):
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
