"""Hashed features, each packed with its value into 32 bits."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Ints, compiled, mix

Codes = NDArray[np.uint32]

SLOT_BITS: Final = 22
SLOTS: Final = 1 << SLOT_BITS
UNIT: Final = 256
"""A code holds a feature's slot in its low bits and its value, in 256ths, above them."""

MOST_FEATURES: Final = 512
"""More than any example can have, because every template reads a bounded window."""


class Features(NamedTuple):
    """Example `i` has `codes[bounds[i]:bounds[i + 1]]`."""

    codes: Codes
    bounds: Ints


@compiled
def put(codes: Codes, at: int, template: int, key: int, value: float) -> int:
    """Write one feature and return the next place. Saved models depend on template numbers."""
    slot = (mix(template * 0x9E3779B1, key) >> 20) & (SLOTS - 1)
    codes[np.uint64(at)] = slot | (int(value * UNIT) << SLOT_BITS)
    return at + 1


@compiled
def put_twice(codes: Codes, at: int, template: int, key: int, labels: int, value: float) -> int:
    """A feature for all examples, and again for those with these entity labels."""
    return put(codes, put(codes, at, template, key, value), template, key + labels, value)


@compiled
def join(first: int, second: int) -> int:
    """A hash of two values that, unlike `mix` alone, depends on their order."""
    return mix(first * 0x2545F491 + 1, second)


@compiled
def bucket(count: int) -> int:
    return count if count < 5 else int(2.0 * np.log2(count)) + 1
