import pytest
from scipy.stats import ttest_rel

from chartmark.simulation.summary import summarise
from tests.simulation.curves import run


def test_areas_cover_the_common_range_and_pair_up_by_seed():
    ours, theirs = [0.5, 0.62, 0.71], [0.4, 0.5, 0.62]
    steps = [s for n in (2, 0, 1) for s in run("auto", [0, 2 * ours[n], 1], seed=n)]
    steps += [s for n in range(3) for s in run("random", [theirs[n]] * 2, seed=n)]
    auto, random = (row.areas["examples"] for row in summarise(steps))
    low, high = ttest_rel(ours, theirs).confidence_interval()
    assert auto.mean == pytest.approx(sum(ours) / 3)
    assert (auto.gain - auto.margin, auto.gain + auto.margin) == pytest.approx((low, high))
    assert (random.gain, random.margin) == (None, None)


def test_one_seed_has_no_interval_and_one_step_no_area():
    auto, _ = summarise(run("auto", [0.5, 0.7]) + run("random", [0.5, 0.5]))
    assert (auto.areas["words"].gain, auto.areas["words"].margin) == (pytest.approx(0.1), None)
    assert summarise(run("auto", [0.5]))[0].areas == {}
