"""Joining the network's answer to that of the linear model."""

from itertools import product
from typing import Final, NamedTuple

import numpy as np

from chartmark.text.compiled import Bools, Floats

_HIGHEST_CUT: Final = 0.1
"""Below any decision threshold, so a pair that the network never sees is never linked."""
_FEW: Final = 50
"""With fewer related pairs than this, the linear model is not trusted to settle any."""
_PULL: Final = 20.0


class Blend(NamedTuple):
    """The weight of each model's log-probabilities, and the least chance of a relation that the
    linear model must give a pair for the network to see it.
    """

    network: float = 1.0
    linear: float = 0.0
    cut: float = 0.0

    def scores(self, network: Floats, linear: Floats) -> Floats:
        logs = np.log(np.maximum(linear, 1e-6))
        return np.asarray(self.network * network + self.linear * logs, np.float32)

    def doubtful(self, linear: Floats) -> Bools:
        return np.asarray(linear[:, 1:].sum(axis=1) >= self.cut)

    def fitted(self, network: Floats, linear: Floats, possible: Bools) -> "Blend":
        """The likeliest weights on held-out pairs, held near the present ones if those are few."""
        steps = np.linspace(0, 1, 11).tolist()
        weights = product(steps[1:], steps if self.linear else [0.0])

        def cost(blend: Blend) -> float:
            scores = blend.scores(network, linear)
            odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
            chances = (odds * possible).sum(axis=1) / odds.sum(axis=1)
            moved = (blend.network - self.network) ** 2 + (blend.linear - self.linear) ** 2
            return float(_PULL * moved - np.log(chances + 1e-12).sum())

        return min((Blend(a, b, self.cut) for a, b in weights), key=cost)


def first_blend(unseen: Floats, possible: Bools, keep: float) -> Blend:
    """Equal weights, and the cut that keeps this share of related pairs unseen in training."""
    chances = unseen[~possible[:, 0], 1:].sum(axis=1)
    if keep == 1 or len(chances) < _FEW:
        return Blend(0.5, 0.5)
    return Blend(0.5, 0.5, min(_HIGHEST_CUT, float(np.quantile(chances, 1 - keep, method="lower"))))
