"""Fitting, applying and storing the `fast` relation model."""

from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from chartmark.models.relations.base import RelationOptions
from chartmark.models.relations.fast.features import SLOTS, Features, featurise
from chartmark.models.relations.fast.layout import lay_out, list_words
from chartmark.models.relations.fast.linear import descend, scores, softmax
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats

P = np.array([1, 1, 1, 0, 0, 0], np.float32)


class FastRelationOptions(RelationOptions):
    epochs: int = Field(6, ge=1, le=100, description="Passes over the training pairs.")
    rate: float = Field(0.1, gt=0, le=10, description="The learning rate.")
    dropout: float = Field(0.3, ge=0, le=0.9, description="Share of features hidden at each step.")


class FastRelations:
    Options: ClassVar[type[RelationOptions]] = FastRelationOptions

    def __init__(self, classes: PairClasses, options: FastRelationOptions, seed: int) -> None:
        self.classes, self.options, self.seed = classes, options, seed
        self.threshold = 0.35
        self._weights = np.zeros(SLOTS + len(classes), np.float32)
        self._joiners = np.empty(0, np.int64)

    def _features(self, pairs: Pairs) -> Features:
        def derive(whole: Pairs) -> Features:
            layout = lay_out(whole.corpus, whole.types, self._joiners)
            return featurise(layout, whole.firsts, whole.seconds, whole.distances)

        return pairs.cached(("fast", self._joiners.tobytes()), derive)

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        options, rng = self.options, np.random.default_rng(self.seed)
        self._joiners = pairs.cached("list words", lambda p: list_words(p.corpus, p.types))
        self._weights = np.zeros(SLOTS + len(self.classes), np.float32)
        order = np.concatenate([rng.permutation(len(pairs)) for _ in range(options.epochs)])
        _, group, counts = np.unique(pairs.extents()[0], return_inverse=True, return_counts=True)
        importance = (np.minimum(1, 10 / counts[group]) ** P[4]).astype(np.float32)
        descend(
            self._weights,
            np.zeros(SLOTS // 4, np.float32),
            self._features(pairs),
            pairs.rows,
            pairs.allowed,
            possible,
            importance,
            order,
            options.rate,
            options.dropout,
            self.seed,
            P,
        )

    def probabilities(self, pairs: Pairs) -> Floats:
        return softmax(scores(self._weights, self._features(pairs), pairs.rows, pairs.allowed))

    def save(self, folder: Path) -> None:
        np.savez(folder / "relations.npz", weights=self._weights, joiners=self._joiners)

    def load(self, folder: Path) -> None:
        with np.load(folder / "relations.npz") as arrays:
            self._weights, self._joiners = arrays["weights"], arrays["joiners"]
