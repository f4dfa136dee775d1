"""Slowing down whoever guesses at passwords."""

import math
import threading
import time
from collections.abc import Callable
from typing import Final

from fastapi import HTTPException

from chartmark.store.users import folded

_FREE_TRIES: Final = (5, 20, 20)
"""For a name from one address, for a name from anywhere, and for an address with any names."""
_FIRST_WAIT, _LONGEST_WAIT, _MEMORY = 30, 900, 3600


class Throttle:
    """After the free tries, each wait is twice the last. An hour without a try forgives them."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._tries: dict[tuple[str | None, str | None], tuple[int, float]] = {}

    def attempt(self, name: str, address: str) -> None:
        """Count a try before its password is checked, so that many at once gain nothing."""
        keys, now = _keys(name, address), self._clock()
        with self._lock:
            self._tries = {k: v for k, v in self._tries.items() if now < v[1] + _MEMORY}
            found = [self._tries.get(key, (0, now)) for key in keys]
            waits = [
                last + min(_FIRST_WAIT * 2 ** (count - free), _LONGEST_WAIT) - now
                for (count, last), free in zip(found, _FREE_TRIES, strict=True)
                if count >= free
            ]
            if (wait := math.ceil(max(waits, default=0))) > 0:
                message = f"Too many wrong passwords. Try again in {wait} seconds."
                raise HTTPException(429, message, {"Retry-After": str(wait)})
            self._tries |= {key: (n + 1, now) for key, (n, _) in zip(keys, found, strict=True)}

    def succeeded(self, name: str, address: str) -> None:
        """One good password does not wipe out the guesses at other names, or from elsewhere."""
        own, *wider = _keys(name, address)
        with self._lock:
            self._tries.pop(own, None)
            for key in wider:
                count, last = self._tries.get(key, (1, 0))
                self._tries[key] = count - 1, last


def _keys(name: str, address: str) -> list[tuple[str | None, str | None]]:
    return [(folded(name), address), (folded(name), None), (None, address)]
