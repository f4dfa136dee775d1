"""How many notes to review in each stratum, for intervals of a wanted width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

_PRIOR_NOTES: Final = 10
"""How many reviewed notes a first guess is worth."""


@dataclass(frozen=True, slots=True)
class Stratum:
    size: int
    flagged: bool
    """Whether the model finds the event in its notes."""
    guess: float
    """The share of them expected to hold the event, before any is reviewed."""
    reviewed: int = 0
    found: int = 0

    @property
    def rate(self) -> float:
        return (self.found + _PRIOR_NOTES * self.guess) / (self.reviewed + _PRIOR_NOTES)


def plans(strata: Sequence[Stratum]) -> Iterator[tuple[list[int], float]]:
    """Ever larger samples, each with half the width of its wider interval: sensitivity or PPV.

    Each adds the one note that lowers the two variances most.
    """
    hits = sum(s.size * s.rate for s in strata if s.flagged)
    events = max(sum(s.size * s.rate for s in strata), 1e-9)
    sensitivity = min(max(hits / events, 0.1), 0.9)

    def variances(stratum: Stratum, count: int) -> tuple[float, float]:
        lever = 1 - sensitivity if stratum.flagged else sensitivity
        # Half an event more, as the interval allows for one that the sample happens to lack.
        expected = count * stratum.rate + 0.5
        of_ppv = stratum.flagged * (stratum.rate * (1 - stratum.rate) + 0.5 / count) / count
        return (lever * stratum.size / count / events) ** 2 * expected, of_ppv

    def gain(place: int) -> float:
        stratum, count = strata[place], counts[place]
        return sum(variances(stratum, count)) - sum(variances(stratum, count + 1))

    counts = [min(s.size, max(s.reviewed, 5)) for s in strata]
    while True:
        totals = map(sum, zip(*map(variances, strata, counts), strict=True))
        yield list(counts), 1.96 * max(totals, default=0) ** 0.5
        if not (room := [n for n, stratum in enumerate(strata) if counts[n] < stratum.size]):
            return
        counts[max(room, key=gain)] += 1
