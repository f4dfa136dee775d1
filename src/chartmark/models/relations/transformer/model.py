"""Fitting, applying and storing the `transformer` relation model, blended with the linear one."""

import json
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Final, NamedTuple

import numpy as np

from chartmark.core.options import validate
from chartmark.models.relations.base import RelationOptions, telling
from chartmark.models.relations.calibration import UNCALIBRATED, Calibration, calibrate
from chartmark.models.relations.fast.model import FastRelationOptions, FastRelations
from chartmark.models.relations.transformer.options import TransformerRelationOptions
from chartmark.neural.holdout import hold_out
from chartmark.neural.options import require_neural
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats

if TYPE_CHECKING:
    from chartmark.models.relations.transformer.classifier import TransformerClassifier

_FILE, _LINEAR, _NETWORK = "decision.json", "linear", "network"
_HIGHEST_CUT: Final = 0.1
"""Below any decision threshold, so a pair that the network never sees is never linked."""
_FEW: Final = 50
"""With fewer related pairs than this, the linear model is not trusted to settle any."""
_PULL: Final = 20.0


class TransformerRelations:
    """A fine-tuned encoder. With the `linear` option it works together with `fast`."""

    Options: ClassVar[type[RelationOptions]] = TransformerRelationOptions

    def __init__(
        self, classes: PairClasses, options: TransformerRelationOptions, seed: int
    ) -> None:
        require_neural("The transformer")
        self.classes, self.options, self.seed = classes, options, seed
        self._forget()

    def _forget(self) -> None:
        self.classifier: TransformerClassifier | None = None
        self._linear = FastRelations(self.classes, validate(FastRelationOptions, {}), self.seed)
        self.blend, self._calibration = Blend(), UNCALIBRATED
        self.threshold = self._linear.threshold

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        from chartmark.models.relations.transformer.classifier import TransformerClassifier
        from chartmark.neural.pretrained import locate

        self._forget()
        options = self.options
        folder = locate(options.encoder, pairs.corpus.language)
        pairs, possible = telling(pairs, possible)
        if possible[:, 0].all():
            self._linear.fit(pairs, possible)
            return
        unseen = np.ones(possible.shape, np.float32)
        if options.input == "packed" if options.linear is None else options.linear:
            unseen = self._linear.cross_fit(pairs, possible)
            self.blend = first_blend(unseen, possible, options.keep)
        rows = np.flatnonzero(self.blend.doubtful(unseen) | ~possible[:, 0])
        pairs, possible, unseen = pairs.take(rows), possible[rows], unseen[rows]
        notes = pairs.corpus.origins[pairs.documents]
        held = hold_out(notes, ~possible[:, 0], options.holdout, self.seed)
        self.classifier = TransformerClassifier(self.classes, options, self.seed, folder)
        self.classifier.fit(pairs, possible, held)
        if held.any():
            scores = self.classifier.scores(pairs.take(np.flatnonzero(held)))
            self.blend = self.blend.fitted(scores, unseen[held], possible[held])
            self._calibration = calibrate(self.blend.scores(scores, unseen[held]), possible[held])
        self.threshold = self._calibration.threshold

    def probabilities(self, pairs: Pairs) -> Floats:
        return self._answer(pairs, None)

    def samples(self, pairs: Pairs, count: int) -> Floats:
        """(count, pairs, classes): probabilities with dropout left on."""
        return np.stack([self._answer(pairs, draw) for draw in range(count)])

    def _answer(self, pairs: Pairs, draw: int | None) -> Floats:
        if self.classifier is None:
            return self._linear.probabilities(pairs)
        out = np.ones(pairs.allowed.shape, np.float32)
        if self.blend.linear or self.blend.cut:
            out = self._linear.probabilities(pairs)
        rows = np.flatnonzero(self.blend.doubtful(out))
        scores = self.classifier.scores(pairs.take(rows), draw)
        out[rows] = self._calibration.probabilities(self.blend.scores(scores, out[rows]))
        return out

    def save(self, folder: Path) -> None:
        decision = {
            "blend": self.blend,
            "calibration": self._calibration,
            "threshold": self.threshold,
        }
        (folder / _FILE).write_text(json.dumps(decision), encoding="utf-8")
        for name, part in ((_LINEAR, self._linear), (_NETWORK, self.classifier)):
            if part:
                (folder / name).mkdir()
                part.save(folder / name)

    def load(self, folder: Path) -> None:
        from chartmark.models.relations.transformer.classifier import TransformerClassifier

        self._forget()
        decision = json.loads((folder / _FILE).read_bytes())
        self.blend, self.threshold = Blend(*decision["blend"]), decision["threshold"]
        self._calibration = Calibration(*decision["calibration"])
        self._linear.load(folder / _LINEAR)
        if (folder / _NETWORK).exists():
            self.classifier = TransformerClassifier.load(
                self.classes, self.options, self.seed, folder / _NETWORK
            )


class Blend(NamedTuple):
    """The weight of each model's log-probabilities, and the least chance of a relation that the
    linear model must give a pair for the network to see it.
    """

    network: float = 1.0
    linear: float = 0.0
    cut: float = 0.0

    def scores(self, network: Floats, linear: Floats) -> Floats:
        logs = np.log(np.maximum(linear, 1e-6))
        return np.asarray(self.network * network + self.linear * logs, np.float32)

    def doubtful(self, linear: Floats) -> Bools:
        return np.asarray(linear[:, 1:].sum(axis=1) >= self.cut)

    def fitted(self, network: Floats, linear: Floats, possible: Bools) -> "Blend":
        """The likeliest weights on held-out pairs, held near the present ones if those are few."""
        steps = np.linspace(0, 1, 11).tolist()
        weights = product(steps[1:], steps if self.linear else [0.0])

        def cost(blend: Blend) -> float:
            scores = blend.scores(network, linear)
            odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
            chances = (odds * possible).sum(axis=1) / odds.sum(axis=1)
            moved = (blend.network - self.network) ** 2 + (blend.linear - self.linear) ** 2
            return float(_PULL * moved - np.log(chances + 1e-12).sum())

        return min((Blend(a, b, self.cut) for a, b in weights), key=cost)


def first_blend(unseen: Floats, possible: Bools, keep: float) -> Blend:
    """Equal weights, and the cut that keeps this share of related pairs unseen in training."""
    chances = unseen[~possible[:, 0], 1:].sum(axis=1)
    if keep == 1 or len(chances) < _FEW:
        return Blend(0.5, 0.5)
    return Blend(0.5, 0.5, min(_HIGHEST_CUT, float(np.quantile(chances, 1 - keep, method="lower"))))
