"""The loss, its gradient and both decodings, against a sum over every segmentation."""

from collections import Counter

import numpy as np
import pytest

from chartmark.models.entities.neural import crf
from chartmark.models.entities.tagging.lattice import FLOOR
from tests.models.entities.paths import weighed_paths

LABELS, BOUNDS, STARTS = 2, np.array([0, 1, 5]), np.array([10, 20])


def drawn(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(scale=1.5, size=(BOUNDS[-1], 4 * LABELS)).astype(np.float32)
    return scores, np.exp(rng.normal(size=(LABELS + 1, LABELS + 1)))


def potentials(scores):
    return np.split(np.exp(np.pad(scores.astype(float), ((0, 0), (0, 1)))), BOUNDS[1:-1])


@pytest.mark.parametrize("unchecked", [0.0, 0.9])
def test_the_loss_and_its_gradient_count_all_that_the_tags_leave_possible(unchecked):
    scores, steps = drawn(0)
    tags = np.array([-1, 0, 2 * LABELS, -1, -1])
    odds = np.array([[0.0, unchecked]])
    kept = np.eye(4 * LABELS + 1)[tags]
    kept[tags < 0, :-1] = np.tile(odds[0], 4)

    def expected(scores, steps):
        sentences = zip(potentials(scores), np.split(kept, BOUNDS[1:-1]), strict=True)
        totals = [
            [sum(path[3] for path in weighed_paths(among, steps)) for among in (own, own * mask)]
            for own, mask in sentences
        ]
        return -np.diff(np.log(totals))[:, 0]

    found, by_scores, by_steps = crf.losses(scores, BOUNDS, steps, tags, tags * 0, odds)
    assert found == pytest.approx(expected(scores, steps), abs=1e-5)
    way, turn = (1e-4 * np.random.default_rng(1).normal(size=a.shape) for a in (scores, steps))
    change = expected(scores + way, steps * np.exp(turn)).sum() - expected(scores, steps).sum()
    assert change == pytest.approx((by_scores * way).sum() + (by_steps * turn).sum(), rel=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_viterbi_marks_the_likeliest_sequence_among_exact_marginals(seed):
    scores, steps = drawn(seed)
    best, marginals = set(), Counter()
    for start, own in zip(STARTS, potentials(scores), strict=True):
        paths = [
            ({(start + a, start + b, label) for a, b, label in path if label >= 0}, weight)
            for path, _, _, weight in weighed_paths(own, steps)
        ]
        best |= max(paths, key=lambda path: path[1])[0]
        total = sum(weight for _, weight in paths)
        for spans, weight in paths:
            marginals.update(dict.fromkeys(spans, weight / total))
    found = crf.viterbi_spans(scores, BOUNDS, steps, STARTS).T.tolist()
    assert {tuple(span[:3]) for span in found if span[4]} == best
    assert {tuple(span[:3]): span[3] for span in found} == pytest.approx(
        {span: max(p, FLOOR) for span, p in marginals.items() if p >= FLOOR or span in best},
        abs=1e-5,
    )
