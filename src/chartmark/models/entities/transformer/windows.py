"""Cutting runs of word pieces into windows that an encoder can take."""

from typing import NamedTuple

import numpy as np

from chartmark.text.compiled import Ints, ranges


class Windows(NamedTuple):
    """Window `i` reads pieces `lows[i]` to `highs[i]` and speaks for `opens[i]` to `closes[i]`."""

    lows: Ints
    highs: Ints
    opens: Ints
    closes: Ints


def windows(lows: Ints, highs: Ints, room: int) -> Windows:
    """Neighbours overlap by at least a quarter, and each speaks for its own half of the overlap,
    so every piece is spoken for once, with context on both sides.
    """
    spare = np.maximum(highs - lows - room, 0)
    counts = 1 + -(-spare // (room - room // 4))
    run, place = np.repeat(np.arange(len(lows)), counts), ranges(counts * 0, counts)
    starts = lows[run] + spare[run] * place // np.maximum(counts[run] - 1, 1)
    ends = np.minimum(starts + room, highs[run])
    middles = (np.roll(starts, -1) + ends) // 2
    opens = np.where(place == 0, starts, np.roll(middles, 1))
    return Windows(starts, ends, opens, np.where(place == counts[run] - 1, ends, middles))
