"""Fitting, applying and storing the `fast` relation model."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Final

import numpy as np
from pydantic import Field

from chartmark.core.options import Grid, Settings
from chartmark.models.hashed.codes import SLOTS, Features
from chartmark.models.hashed.linear import (
    GRAIN,
    ExampleRows,
    pack,
    scores,
    share_out,
    train,
    unpack,
)
from chartmark.models.relations.base import RelationOptions, telling
from chartmark.models.relations.calibration import Calibration, calibrate
from chartmark.models.relations.fast.features import BLOCK, featurise
from chartmark.models.relations.fast.layout import PairLayout, lay_out
from chartmark.models.relations.fast.lists import list_words
from chartmark.models.words import EmbeddingOptions, WordTraits, clusters
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints

_FILE: Final = "weights.npz"
_FEW: Final = 10_000
"""Fewer pairs than this get more passes, since their weights need as many steps to settle."""
_MOST_CACHED: Final = 400_000
"""Pairs whose features are kept between calls, at a little under 1 kB each."""


class FastRelationOptions(RelationOptions, EmbeddingOptions):
    GRID: ClassVar[Grid] = {"epochs": (3, 6), "dropout": (0.15, 0.3, 0.45)}
    MEMBER: ClassVar[Settings] = {"epochs": 2, "folds": 2}

    epochs: int = Field(
        3, ge=1, le=100, description="Passes over the pairs; up to 4 times as many for small sets."
    )
    rate: float = Field(0.12, gt=0, le=10, description="The learning rate.")
    dropout: float = Field(0.3, ge=0, le=0.9, description="Share of features hidden at each step.")
    folds: int = Field(
        4,
        ge=2,
        le=10,
        description="Models averaged. Each leaves out a share of the notes, which calibrates it.",
    )


@dataclass
class _Cache:
    """What is kept with a set of pairs, for one set of list words and clusters at a time."""

    firsts: Ints
    seconds: Ints
    key: tuple[bytes, bytes] | None = None
    layout: PairLayout | None = None
    features: Features | None = None


class FastRelations:
    """A linear classifier over hashed features of the blinded sentence."""

    Options: ClassVar[type[RelationOptions]] = FastRelationOptions

    def __init__(self, classes: PairClasses, options: FastRelationOptions, seed: int) -> None:
        self.classes, self.options, self.seed = classes, options, seed
        self._forget()

    def _forget(self) -> None:
        self._weights = np.zeros(SLOTS + len(self.classes), np.int16)
        self._joiners: Ints = np.empty(0, np.int64)
        self._clusters: WordTraits | None = None
        self._calibration = Calibration()
        self.threshold = self._calibration.threshold

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        self._forget()
        pairs, possible = telling(pairs, possible)
        if len(pairs):
            self._learn(pairs, possible)

    def cross_fit(self, pairs: Pairs, possible: Bools) -> Floats:
        """Fit to `telling` pairs, and give the probabilities of each from the folds without it."""
        unseen = self._learn(pairs, possible)
        return self._calibration.probabilities(unseen)

    def _learn(self, pairs: Pairs, possible: Bools) -> Floats:
        allowed = pairs.allowed
        self._joiners = pairs.cached("list words", lambda p: list_words(p.corpus, p.types))
        if embeddings := self.options.read_embeddings():
            self._clusters = clusters(embeddings.vectors)
        layout, features = self._prepare(pairs, reused=True)
        rows = pairs.rows
        if features is None:
            features, rows = featurise(layout, pairs.firsts, pairs.seconds), np.arange(len(pairs))
        options = self.options
        self._weights, unseen = train(
            ExampleRows(features, rows, allowed, possible, np.zeros(allowed.shape, np.float32)),
            _folds(pairs, options.folds, self.seed),
            round(options.epochs * np.clip(_FEW / len(pairs), 1, 4)),
            options.rate,
            options.dropout,
            self.seed,
        )
        self._calibration = calibrate(unseen, possible)
        self.threshold = self._calibration.threshold
        return unseen

    def probabilities(self, pairs: Pairs) -> Floats:
        out = np.empty((len(pairs), len(self.classes)), np.float32)
        if not len(pairs):
            return out
        layout, cached = self._prepare(pairs, reused=False)
        allowed = pairs.allowed
        for low in range(0, len(pairs), BLOCK):
            block = slice(low, low + BLOCK)
            features, rows = cached, pairs.rows[block]
            if features is None:
                features = featurise(layout, pairs.firsts[block], pairs.seconds[block])
                rows = np.arange(len(rows))
            found = scores(self._weights, features, rows, allowed[block])
            out[block] = self._calibration.probabilities(found * GRAIN)
        return out

    def _prepare(self, pairs: Pairs, reused: bool) -> tuple[PairLayout, Features | None]:
        """The layout, and the features of the whole set of pairs where they are worth keeping.

        Extraction meets each set once, so outside training they are kept from the second time.
        """
        cache = pairs.cached("fast", lambda whole: _Cache(whole.firsts, whole.seconds))
        key = self._joiners.tobytes(), self._clusters.digest if self._clusters else b""
        if cache.layout is None or cache.key != key:
            cache.layout = lay_out(pairs.corpus, pairs.types, self._joiners, self._clusters)
            cache.key, cache.features = key, None
        else:
            reused = True
        if reused and cache.features is None and len(cache.firsts) <= _MOST_CACHED:
            cache.features = featurise(cache.layout, cache.firsts, cache.seconds)
        return cache.layout, cache.features

    def save(self, folder: Path) -> None:
        np.savez(
            folder / _FILE,
            allow_pickle=False,
            **pack(self._weights) | ({"clusters": self._clusters.table} if self._clusters else {}),
            joiners=self._joiners,
            calibration=np.array(self._calibration._replace(threshold=self.threshold)),
        )

    def load(self, folder: Path) -> None:
        self._forget()
        with np.load(folder / _FILE) as arrays:
            unpack(arrays, self._weights)
            self._joiners = arrays["joiners"].astype(np.int64)
            self._clusters = WordTraits(arrays["clusters"]) if "clusters" in arrays else None
            self._calibration = Calibration(*arrays["calibration"].tolist())
        self.threshold = self._calibration.threshold


def _folds(pairs: Pairs, count: int, seed: int) -> Ints:
    """A fold for each pair. Pairs of one note resemble each other, so they share a fold, unless
    there are too few notes; then those of one sentence do, unless those are too few as well.
    """
    return share_out(
        (pairs.corpus.origins[pairs.documents], pairs.extents()[0], np.arange(len(pairs))),
        count,
        seed,
    )
