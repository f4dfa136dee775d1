import tracemalloc
from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy

from chartmark.strategies import STRATEGIES, Decisions, Pool, bald
from chartmark.strategies.bald import batch_bald, information


def drawn(seed, passes, examples, classes):
    return np.random.default_rng(seed).dirichlet([1.5] * classes, (passes, examples))


def joint_information(samples, picks):
    chosen, places = samples[:, picks], np.arange(len(picks))
    labels = product(range(samples.shape[2]), repeat=len(picks))
    joint = [chosen[:, places, each].prod(axis=1).mean() for each in labels]
    return entropy(joint) - entropy(chosen, axis=2).mean(axis=0).sum()


def brute_force(samples, count):
    picks = []
    for _ in range(count):
        rest = [row for row in range(samples.shape[1]) if row not in picks]
        picks.append(max(rest, key=lambda row: joint_information(samples, [*picks, row])))
    return picks


def test_the_score_of_one_example_is_its_joint_information():
    samples = drawn(0, 6, 8, 3)
    assert information(samples) == pytest.approx(
        [joint_information(samples, [n]) for n in range(8)]
    )


@pytest.mark.parametrize("seed", range(5))
def test_while_labels_are_enumerated_the_picks_are_exact(seed, monkeypatch):
    monkeypatch.setattr(bald, "_CELLS", 20)
    samples = drawn(seed, 7, 25, 3)
    assert batch_bald(samples, 5, np.random.default_rng(0)).tolist() == brute_force(samples, 5)


@pytest.mark.parametrize("seed", range(3))
def test_drawn_labels_lose_little_information(seed):
    samples, rng = drawn(seed, 10, 30, 2), np.random.default_rng(0)
    picks = batch_bald(samples, 9, rng, draws=100)
    best, found = (joint_information(samples, own) for own in (brute_force(samples, 9), picks))
    assert found > 0.97 * best


def test_once_gains_vanish_picks_follow_the_score():
    # Any one of the first hundred settles which of the two samples is right.
    samples = np.tile([1.0, 0.0], (2, 300, 1))
    samples[1, :100] = 0, 1
    samples[1, 100:200] = 0.9, 0.1
    picks = batch_bald(samples, 50, np.random.default_rng(0))
    assert picks.max() < 200
    assert 40 < (picks < 100).sum() < 50


def test_many_picks_take_bounded_memory():
    samples = drawn(0, 20, 5000, 5).astype(np.float32)
    tracemalloc.start()
    picks = batch_bald(samples, 700, np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(picks)) == 700
    assert peak < 10 * samples.nbytes


@pytest.mark.parametrize(("name", "picks"), [("bald", {0, 2}), ("batch-bald", {2, 3})])
def test_only_the_batch_skips_a_passage_that_asks_the_same(name, picks):
    one, other, even = [0.99, 0.99, 0.01, 0.01], [0.9, 0.1, 0.9, 0.1], [0.5] * 4
    chances = np.array([one, even, even, one, [0.99, 0.9, 0.1, 0.1], other]).T
    samples, owners = np.stack((1 - chances, chances), axis=2), np.array([0, 0, 1, 2, 2, 3])
    made = Decisions(owners, samples.mean(axis=0), owners, np.ones(6), lambda _: samples)
    pool, kind = Pool(np.ones(5), np.zeros(5, bool), lambda _: made, pytest.fail), STRATEGIES[name]
    assert set(kind(kind.Options()).select(pool, 2, np.random.default_rng(0))) == picks
