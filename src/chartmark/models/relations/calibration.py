"""From scores to probabilities and a decision threshold, fitted on held-out scores."""

from typing import Final, NamedTuple

import numpy as np

from chartmark.text.compiled import Bools, Doubles, Floats, compiled

_PRIOR: Final = np.array([10.0, 2.0])
"""How firmly the slope is held to 1 and the shift to 0. It matters only with few pairs."""
_LEAST_SLOPE: Final = 0.5
_LEAST_THRESHOLD: Final = 0.15


class Calibration(NamedTuple):
    """Platt scaling of the log-odds that a pair has any relation. The default, for a model that
    has learned nothing, predicts none.
    """

    slope: float = 1.0
    shift: float = -1.0
    threshold: float = 0.5

    def probabilities(self, scores: Floats) -> Floats:
        odds, shares = _split(scores)
        related = _sigmoid(self.slope * odds + self.shift).astype(np.float32)
        shares *= related[:, None]
        shares[:, 0] = 1.0 - related
        return shares


UNCALIBRATED: Final = Calibration(shift=0.0, threshold=0.4)
"""For a network that had too few pairs to hold any out."""


def calibrate(scores: Floats, possible: Bools) -> Calibration:
    """Fit to the scores that pairs got from models trained without them."""
    odds, shares = _checked(scores, possible)
    slope, shift = _platt(odds, ~possible[:, 0])
    if possible[:, 0].all():
        return Calibration(slope, shift)
    # With calibrated probabilities the best cut is half of the best F1 (Lipton et al. 2014), and
    # that varies far less from sample to sample than the cut that happens to score best.
    cut = _top_f1(slope * odds + shift, shares, possible) / 2
    return Calibration(slope, shift, max(_LEAST_THRESHOLD, cut))


def best_f1(scores: Floats, possible: Bools) -> float:
    """The F1 of these scores at the threshold that suits them best."""
    return _top_f1(*_checked(scores, possible), possible)


def _checked(scores: Floats, possible: Bools) -> tuple[Doubles, Floats]:
    # An unlinked pair says nothing of the labels that it was not checked for.
    unchecked = possible & possible[:, :1]
    unchecked[:, 0] = False
    return _split(np.where(unchecked, np.float32(-np.inf), scores))


def _top_f1(odds: Doubles, shares: Floats, possible: Bools) -> float:
    best = shares.argmax(axis=1)
    rows = np.arange(len(best))
    confidence = _sigmoid(odds) * shares[rows, best]
    hits = np.cumsum(possible[rows, best][np.argsort(-confidence, kind="stable")])
    return float((2 * hits / (rows + 1 + (~possible[:, 0]).sum())).max())


def _platt(odds: Doubles, related: Bools) -> tuple[float, float]:
    """Logistic regression by Newton's method, from a flat start so that it cannot overshoot."""
    inputs = np.stack([odds, np.ones(len(odds))])
    fitted = np.zeros(2)
    for _ in range(20):
        chance = _sigmoid(fitted @ inputs)
        gradient = inputs @ (chance - related) + _PRIOR * (fitted - (1.0, 0.0))
        curvature = (inputs * (chance * (1 - chance))) @ inputs.T + np.diag(_PRIOR)
        step = np.linalg.solve(curvature, gradient)
        fitted -= step
        if np.abs(step).max() < 1e-3:
            break
    return max(_LEAST_SLOPE, float(fitted[0])), float(fitted[1])


def _sigmoid(values: Doubles) -> Doubles:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


@compiled
def _split(scores: Floats) -> tuple[Doubles, Floats]:
    """The log-odds of any relation, and each relation's share of that (0 for class 0)."""
    odds, shares = np.full(len(scores), -np.inf), np.zeros_like(scores)
    for row in range(len(scores)):
        top, total = -np.inf, 0.0
        for answer in range(1, scores.shape[1]):
            top = max(top, scores[row, answer])
        for answer in range(1, scores.shape[1]):
            if scores[row, answer] > -np.inf:
                shares[row, answer] = np.exp(scores[row, answer] - top)
                total += shares[row, answer]
        if total:
            for answer in range(1, scores.shape[1]):
                shares[row, answer] /= total
            odds[row] = top + np.log(total) - scores[row, 0]
    return odds, shares
