"""What the compiled loops share: the decorator, array types and hashing."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Bools = NDArray[np.bool_]

SPREAD: Final = 0x2545F4914F6CDD1D
"""Multiplying by this turns small numbers into keys. Saved models depend on it."""

F = TypeVar("F", bound=Callable[..., Any])

# Everything but the assumption that no value is infinite or NaN.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}

CACHE_VERSION = 2
"""Raise it when a compiled helper changes, or a class that compiled code takes is renamed.

numba's files outlast an upgrade. It notices neither, and would run the old helper or fail to load.
"""


def compiled(function: F) -> F:
    """Compile on first call and keep the machine code on disk for later runs."""
    function.__qualname__ += f"_{CACHE_VERSION}"  # numba names the files after it.
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    dispatcher = cast(Any, numba).njit(**options)(function)
    # With no folder of the user's own to keep it in, each run compiles. Loading the code from a
    # shared one would let other users run theirs.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(F, dispatcher)


@compiled
def mix(state: int | np.int64, value: int | np.int64) -> int:
    """Hash a value into a state, wrapping at 64 bits. Saved models depend on these constants."""
    mixed = (state ^ value) * 0x5851F42D4C957F2D + 0x14057B7EF767814F
    return int(mixed ^ ((mixed >> 29) & 0x7FFFFFFFF))


@compiled
def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Number hashed keys in order of appearance: (number of each key, first row of each number)."""
    size = 16
    while size < 2 * len(keys):
        size *= 2
    slots = np.full(size, -1, np.int32)
    numbers, firsts, count = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64), 0
    for row in range(len(keys)):
        slot = keys[row] & (size - 1)
        while slots[slot] >= 0 and keys[firsts[slots[slot]]] != keys[row]:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        numbers[row] = slots[slot]
    return numbers, firsts[:count].copy()


def ranges(starts: Ints, ends: Ints) -> Ints:
    """Every integer of each half-open range, one range after another."""
    lengths = ends - starts
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
