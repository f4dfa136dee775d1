import numpy as np
import pytest

from chartmark.strategies import batch_lc
from chartmark.strategies.batch_lc import ranked_batch


def brute_force(features, labelled, doubt, count):
    picks = []
    for _ in range(count):
        known, share = (
            [*labelled, *features[picks]],
            1 - (len(labelled) + len(picks)) / (len(labelled) + len(features)),
        )
        distances = [min((np.linalg.norm(x - k) for k in known), default=np.inf) for x in features]
        scores = share * (1 - 1 / (1 + np.array(distances))) + (1 - share) * doubt
        scores[picks] = -1
        picks.append(int(scores.argmax()))
    return picks


@pytest.mark.parametrize("labelled", [0, 1, 25])
@pytest.mark.parametrize(("scale", "offset"), [(0.1, 0), (1, 0), (5, 1000)])
def test_picks_are_those_of_the_formula(labelled, scale, offset, monkeypatch):
    monkeypatch.setattr(batch_lc, "_CELLS", 100)
    rng = np.random.default_rng(labelled)
    points = rng.normal(offset, scale, (40 + labelled, 5)).astype(np.float32).astype(float)
    given = points[:40], points[40:], rng.random(40)
    assert ranked_batch(*given, 50).tolist() == brute_force(*given, 40)


def test_a_copy_of_a_pick_gives_way_to_something_new():
    features, doubt = np.array([[9.0], [9.0], [-5.0]]), np.array([0.5, 0.5, 0.1])
    assert ranked_batch(features, np.zeros((1, 1)), doubt, 3).tolist() == [0, 2, 1]
