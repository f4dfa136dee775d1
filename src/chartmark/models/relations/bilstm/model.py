"""Fitting, applying and storing the `bilstm` relation model. It loads without torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from chartmark.models.relations.base import RelationOptions, telling
from chartmark.models.relations.bilstm.options import BilstmOptions
from chartmark.models.relations.calibration import UNCALIBRATED, Calibration, calibrate
from chartmark.neural.holdout import hold_out
from chartmark.neural.options import require_neural
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats

if TYPE_CHECKING:
    from chartmark.models.relations.bilstm.classifier import BilstmClassifier

_FILE, _NETWORK = "calibration.json", "network"


class BilstmRelations:
    Options: ClassVar[type[RelationOptions]] = BilstmOptions

    def __init__(self, classes: PairClasses, options: BilstmOptions, seed: int) -> None:
        require_neural("The bilstm")
        self.classes, self.options, self.seed = classes, options, seed
        self.classifier: BilstmClassifier | None = None
        self._calibration = Calibration()

    @property
    def threshold(self) -> float:
        return self._calibration.threshold

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        from chartmark.models.relations.bilstm.classifier import BilstmClassifier

        pairs, possible = telling(pairs, possible)
        self.classifier, self._calibration = None, Calibration()
        if possible[:, 0].all():
            return
        held = hold_out(pairs.documents, ~possible[:, 0], self.options.holdout, self.seed)
        self.classifier = BilstmClassifier.fitted(pairs, possible, held, self.options, self.seed)
        self._calibration = UNCALIBRATED
        if held.any():
            scores = self.classifier.scores(pairs.take(np.flatnonzero(held)))
            self._calibration = calibrate(scores, possible[held])

    def probabilities(self, pairs: Pairs, draw: int | None = None) -> Floats:
        if self.classifier and len(pairs):
            return self._calibration.probabilities(self.classifier.scores(pairs, draw))
        return self._calibration.probabilities(np.where(pairs.allowed, 0, -np.inf).astype("f4"))

    def samples(self, pairs: Pairs, count: int) -> Floats:
        """(count, pairs, classes): probabilities with dropout left on."""
        return np.stack([self.probabilities(pairs, draw) for draw in range(count)])

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self._calibration), encoding="utf-8")
        if self.classifier:
            (folder / _NETWORK).mkdir()
            self.classifier.save(folder / _NETWORK)

    def load(self, folder: Path) -> None:
        from chartmark.models.relations.bilstm.classifier import BilstmClassifier

        self._calibration = Calibration(*json.loads((folder / _FILE).read_bytes()))
        own, self.classifier = folder / _NETWORK, None
        if own.exists():
            self.classifier = BilstmClassifier.load(self.classes, self.options, self.seed, own)
