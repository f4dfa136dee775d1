import pytest

from chartmark.simulation.summary import Need, summarise
from tests.simulation.curves import run

FULL = run("passive", [0.9]) + run("passive", [0.7], seed=1)


def test_needs_are_interpolated_and_compared_with_random():
    steps = run("auto", [0.4, 0.8, 0.5], words=500) + run("random", [0.4, 0.56, 0.72, 0.78]) + FULL
    auto, random = summarise(steps)

    assert auto.passive_f1 == pytest.approx(0.8)
    assert auto.needs["examples"][90] == Need(pytest.approx(180), ratio=pytest.approx(0.6))
    assert auto.needs["words"][90] == Need(pytest.approx(900), ratio=pytest.approx(0.3))
    assert auto.needs["examples"][99] == Need(pytest.approx(198))
    assert random.needs["examples"][99] is None


def test_a_level_met_at_the_first_step_is_a_bound_with_no_ratio():
    auto, random = summarise(run("auto", [0.73, 0.8]) + run("random", [0.5, 0.8]) + FULL)

    assert auto.needs["examples"][90] == Need(100, at_start=True)
    assert not auto.needs["examples"][95].at_start
    assert random.needs["examples"][90].ratio == 1


def test_seeds_are_averaged_at_equal_cost_whatever_their_steps():
    steps = run("auto", [0.2, 0.4, 0.6, 0.8]) + run("auto", [0.4, 0.6], seed=1, words=1500)
    (auto,) = summarise(reversed(steps))
    curve = auto.curves["words"]

    assert curve.cost.tolist() == [1500, 2000, 3000, 4000]
    assert curve.mean == pytest.approx([0.35, (0.4 + 0.4 + 0.2 / 3) / 2, 0.6, 0.7])
    assert curve.sd[-1] == pytest.approx(auto.final_f1_sd) == pytest.approx(0.02**0.5)
    assert (auto.final_f1, auto.share, auto.tar, auto.car) == pytest.approx((0.7, 0.3, 0.15, 0.12))
    assert (auto.min_seconds, auto.mean_seconds, auto.max_seconds) == pytest.approx((1, 13 / 6, 4))


@pytest.mark.parametrize("passive", [run("passive", [0.0]), run("passive", [0.5], model="other")])
def test_without_a_full_data_score_of_its_own_a_model_has_no_goal(passive):
    (auto,) = summarise(run("auto", [0.0, 0.9]) + passive)

    assert set(auto.needs["words"].values()) == {None}
    assert auto.final_f1_sd is None
