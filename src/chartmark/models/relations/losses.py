"""The loss that every relation network minimises."""

import numpy as np
import torch
from torch import Tensor

from chartmark.text.compiled import Bools, Floats, Ints


class PairLoss:
    """Minus the log of the chance of a pair's possible classes, among those that are allowed."""

    def __init__(self, allowed: Bools, possible: Bools, balanced: bool) -> None:
        self._masks, self._weights = (allowed, possible), class_weights(possible, balanced)

    def __call__(self, rows: Ints, scores: Tensor) -> Tensor:
        """The sum over these pairs."""

        def own(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array[rows], device=scores.device)

        everything, right = (
            scores.masked_fill(~own(mask), -torch.inf).logsumexp(1) for mask in self._masks
        )
        return ((everything - right) * own(self._weights)).sum()


def class_weights(possible: Bools, balanced: bool) -> Floats:
    """A weight for each pair, with a mean of 1. Balanced, each class has the same total."""
    groups = possible.argmax(axis=1) * balanced
    _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return np.asarray(len(group) / (len(counts) * counts[group]), np.float32)
