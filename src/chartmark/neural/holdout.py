"""Setting training notes aside, to stop and calibrate on."""

from typing import Final

import numpy as np

from chartmark.text.compiled import Bools, Ints

_TOO_FEW: Final = 30
"""A score on fewer annotations than this is noise, and they are better spent on training."""
_PLENTY: Final = 2000


def hold_out(documents: Ints, annotations: Ints | Bools, share: float, seed: int) -> Bools:
    """The examples of a random share of the documents, or none where that would tell nothing.

    Each example has the number of its document, and of the annotations that it holds.
    """
    _, document = np.unique(documents, return_inverse=True)
    counts = np.bincount(document, annotations)
    order = np.random.default_rng(seed).permutation(len(counts))
    wanted = min(share * counts.sum(), _PLENTY)
    # A document that alone holds more than is wanted would take too much from training.
    order = order[counts[order] <= wanted]
    chosen = order[np.cumsum(counts[order]) - counts[order] / 2 <= wanted]
    return np.isin(document, chosen if counts[chosen].sum() >= _TOO_FEW else [])
