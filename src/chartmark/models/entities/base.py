"""What every entity model provides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from chartmark.core import LossReport, Schema
from chartmark.core.options import Options
from chartmark.distant import Dictionary
from chartmark.text import Corpus
from chartmark.text.compiled import Bools, Floats, Ints, ranges


@dataclass(frozen=True)
class Spans:
    """Ranges of tokens that may be entities, sorted by first token.

    `chosen` marks the model's answer. The rest are the alternatives that it gave some
    probability, which is what tells a strategy where it is unsure.
    """

    firsts: Ints
    lasts: Ints
    labels: Ints
    """Places in the schema's entity labels."""
    probabilities: Floats
    chosen: Bools

    def rows(self) -> NDArray[np.float64]:
        """(4, spans): first token, last token, label and probability."""
        return np.array((self.firsts, self.lasts, self.labels, self.probabilities), np.float64)

    def confidence(self, firsts: Ints, lasts: Ints) -> Floats:
        """The chance that the answer is wholly right in each passage (a range of tokens)."""
        size = max(self.lasts.max(initial=0), lasts.max(initial=0)) + 1
        taken = np.zeros(size, np.int64)
        taken[ranges(self.firsts[self.chosen], self.lasts[self.chosen]) + 1] = 1
        taken = np.cumsum(taken)
        # An alternative that overlaps a chosen span is already counted in that span's doubt.
        apart = taken[self.lasts] == taken[self.firsts]
        right = np.where(self.chosen, self.probabilities, 1 - self.probabilities * apart)
        logs = np.append(0, np.cumsum(np.log(np.maximum(right, 1e-9), dtype=np.float64)))
        lows, highs = np.searchsorted(self.firsts, firsts), np.searchsorted(self.firsts, lasts)
        return np.asarray(np.exp(logs[highs] - logs[lows]), np.float32)


@runtime_checkable
class SamplingEntityModel(Protocol):
    """What a model adds to give samples of its own. Any other gets a bootstrap committee."""

    def samples(self, corpus: Corpus, spans: Spans, count: int) -> Floats:
        """(count, spans): the probability of each span."""


class EntityModel(Protocol):
    Options: ClassVar[type[Options]]
    terms: Dictionary | None
    """Term lists, which the pipeline sets and saves."""

    def __init__(self, schema: Schema, options: Any, seed: int) -> None: ...

    def fit(self, corpus: Corpus, loss: LossReport) -> None:
        """Learn from the reviewed text, counting the entities that the model cannot express."""

    def predict(self, corpus: Corpus, sentences: Ints) -> Spans:
        """Look for entities in these sentences (ascending numbers), from their text alone."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...
