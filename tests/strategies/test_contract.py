from dataclasses import replace

import numpy as np
import pytest

from chartmark.strategies import STRATEGIES, Decisions, Pool


def pool_of(probabilities, owners=None, size=None, repeats=()):
    probabilities = np.array(probabilities, np.float32)
    probabilities.flags.writeable = False
    rows = np.arange(len(probabilities))
    owners = rows if owners is None else np.array(owners, np.int64)
    size = len(rows) if size is None else size

    def decide(some):
        kept = np.flatnonzero(np.isin(owners, some))
        own, places = probabilities[kept], np.searchsorted(some, owners[kept])
        return Decisions(places, own, kept, np.ones(len(kept)), lambda n: np.tile(own, (n, 1, 1)))

    def describe(some):
        return np.ones((len(some), 3)), np.zeros((5, 3))

    return Pool(np.full(size, 10.0), np.isin(np.arange(size), repeats), decide, describe)


def select(name, pool, count, seed=7, **options):
    kind = STRATEGIES[name]
    with np.errstate(all="raise", under="ignore"):
        return (
            kind(kind.Options(**options)).select(pool, count, np.random.default_rng(seed)).tolist()
        )


@pytest.mark.parametrize("name", list(STRATEGIES))
@pytest.mark.parametrize(("size", "count"), [(0, 5), (3, 5), (40, 5), (40, 0), (40, 40)])
@pytest.mark.parametrize("row", [[0.5, 0.5], [1, 0], [0, 1], None])
@pytest.mark.parametrize("repeats", [(), range(1, 40), range(40)])
def test_picks_are_distinct_and_repeatable(name, size, count, row, repeats):
    rows = np.tile(row, (size, 1)) if row else np.zeros((0, 2))
    pool = pool_of(rows, size=size, repeats=list(repeats))
    picks = select(name, pool, count)
    assert picks == select(name, pool, count)
    assert len(picks) == len(set(picks)) == min(size, count)
    assert set(picks) <= set(range(size))


@pytest.mark.parametrize("name", list(STRATEGIES))
def test_the_seed_breaks_ties(name):
    pool = pool_of([[0.5, 0.5]] * 100)
    assert select(name, pool, 5, seed=1) != select(name, pool, 5, seed=2)


@pytest.mark.parametrize("name", [name for name in STRATEGIES if name != "random"])
def test_doubt_comes_before_certainty(name):
    assert 17 in select(name, pool_of([[1, 0]] * 17 + [[0.5, 0.5]] + [[0, 1]] * 80), 3)


@pytest.mark.parametrize(("name", "best"), [("least-confidence", 0), ("margin", 1), ("entropy", 2)])
def test_each_classic_score_has_its_own_favourite(name, best):
    rows = [[0.4, 0.3, 0.3, 0], [0.5, 0.5, 0, 0], [0.46, 0.18, 0.18, 0.18]]
    assert select(name, pool_of(rows), 1) == [best]


def test_entropy_adds_up_over_an_example():
    assert select("entropy", pool_of([[0.5, 0.5]] * 3, [0, 2, 2], 3), 3) == [2, 0, 1]


def test_random_never_runs_the_model():
    pool = Pool(np.ones(9), np.zeros(9, bool), pytest.fail, pytest.fail)
    assert len(select("random", pool, 4)) == 4


def test_the_model_runs_over_a_subsample_alone():
    whole, seen = pool_of([[1 - n / 200, n / 200] for n in range(100)]), []

    def decide(rows):
        seen.extend(rows.tolist())
        return whole.decide(rows)

    picks = select("entropy", replace(whole, decide=decide), 3, subsample=10)
    assert len(seen) == 10
    assert picks == seen[:-4:-1]


def test_a_shuffled_share_of_the_picks_is_random():
    pool = pool_of([[0.5, 0.5]] * 100 + [[1, 0]] * 9900)
    picks = select("least-confidence", pool, 100, shuffle=0.3)
    assert len(set(picks)) == 100
    assert 15 < sum(pick >= 100 for pick in picks) < 45
