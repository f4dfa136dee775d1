import numpy as np
import pytest

from chartmark.models.relations.calibration import calibrate


def overconfident(count=20_000):
    """Scores that are too steep and too low, with the true chances and the answers."""
    rng = np.random.default_rng(0)
    odds = rng.normal(-2, 2.5, count)
    chances = 1 / (1 + np.exp(-odds))
    related = rng.random(count) < chances
    scores = np.stack([np.zeros(count), 1.6 * odds - 1], axis=1).astype(np.float32)
    return scores, chances, np.stack([~related, related], axis=1)


def test_recovers_the_true_chances():
    scores, chances, possible = overconfident()
    found = calibrate(scores, possible).probabilities(scores)
    np.testing.assert_allclose(found[:, 1], chances, atol=0.03)


@pytest.mark.parametrize("uncertain_only", [False, True])
def test_threshold_is_near_the_best_even_on_a_biased_sample(uncertain_only):
    scores, _, possible = overconfident()
    rows = np.argsort(np.abs(scores[:, 1]))[:3000] if uncertain_only else slice(None)
    calibration = calibrate(scores[rows], possible[rows])
    found, related = calibration.probabilities(scores)[:, 1], possible[:, 1]

    def f1(cut):
        return 2 * related[found >= cut].sum() / (related.sum() + (found >= cut).sum())

    assert f1(calibration.threshold) > max(map(f1, np.linspace(0.05, 0.95, 19))) - 0.01


def test_pairs_not_checked_for_a_label_do_not_count_against_it():
    scores, _, possible = overconfident()
    scores = np.pad(scores, ((0, 0), (0, 1)), constant_values=-30)
    possible = np.pad(possible, ((0, 0), (0, 1)))
    # These look like the first label, and were only checked for the second.
    more = np.tile(np.float32([0, 5, -30]), (5000, 1)), np.tile([True, True, False], (5000, 1))
    mixed = calibrate(np.vstack([scores, more[0]]), np.vstack([possible, more[1]]))
    assert mixed == pytest.approx(calibrate(scores, possible), abs=1e-3)
