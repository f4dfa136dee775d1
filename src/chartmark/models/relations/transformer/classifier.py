"""Training and running the network on pairs."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Final

import numpy as np
from torch import Tensor

from chartmark.models.relations.calibration import best_f1
from chartmark.models.relations.losses import PairLoss
from chartmark.models.relations.transformer.inputs import Pass, marked, masked, view_of
from chartmark.models.relations.transformer.network import PairNetwork
from chartmark.models.relations.transformer.options import (
    Input,
    Mentions,
    TransformerRelationOptions,
)
from chartmark.models.relations.transformer.packing import packed
from chartmark.neural.batches import padded
from chartmark.neural.encoder import Encoder
from chartmark.neural.loop import Lesson, TrainingLoop
from chartmark.neural.pieces import Vocabulary
from chartmark.neural.pretrained import read_vocabulary
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints

_FILE: Final = "form.json"
_AT_ONCE: Final = 20_000
"""Pairs whose passes are held in memory while predicting."""
_PACKED_HEAD_RATE: Final = 3e-4
"""That head is far larger than a linear layer, and scores a point less at the usual 1e-3."""
_JUDGED_FROM, _NOISE = 0.2, 0.6
"""After this share of training, a way to show mentions is dropped if its F1 trails by more than
chance would explain: the noise, over the root of the number of related held-out pairs."""


@dataclass(frozen=True)
class Form:
    """How pairs are shown to the encoder, as settled in training."""

    input: Input
    mentions: tuple[Mentions, ...]
    """With two, the network learns from either at random, and its answers are averaged."""
    reach: int = 0


class TransformerClassifier:
    def __init__(
        self,
        classes: PairClasses,
        options: TransformerRelationOptions,
        seed: int,
        folder: Path,
        saved: Form | None = None,
    ) -> None:
        """`folder` holds a pretrained encoder or, with `saved`, what `save` wrote."""
        self.options = options
        self.vocabulary = Vocabulary.load(folder) if saved else read_vocabulary(folder)

        def build() -> PairNetwork:
            encoder = Encoder(folder, options, weights=not saved)
            self.form = saved or _first_form(options, encoder, folder)
            scheme = {"packed": None, "masked": 1, "markers": options.scheme}[self.form.input]
            labels = len(classes.schema.entities)
            return PairNetwork(encoder, labels, len(classes), scheme, options.dropout)

        self.trainer = TrainingLoop(build, options, seed)

    def fit(self, pairs: Pairs, possible: Bools, held: Bools) -> None:
        """Learn from the pairs that are not `held`, and stop by those that are."""
        trainer, rng = self.trainer, np.random.default_rng(self.trainer.seed)
        taught, checked = (pairs.take(np.flatnonzero(rows)) for rows in (~held, held))
        measure = PairLoss(taught.allowed, possible[~held], self.options.balanced)
        self.form = replace(self.form, reach=int(pairs.distances.max()))
        ways = {way: self._passes(taught, way) for way in self.form.mentions}
        sentences = np.unique(taught.extents()[0], return_inverse=True)[1]
        latest: dict[Mentions, float] = {}

        def loss(passes: list[Pass], batch: Ints) -> Tensor:
            return measure(*self._run(passes, batch))

        def lesson(done: float) -> Lesson:
            if latest and done >= _JUDGED_FROM:
                least = max(latest.values()) - _NOISE / np.sqrt((~possible[held, 0]).sum())
                kept = (way for way in self.form.mentions if latest[way] >= least)
                self.form = replace(self.form, mentions=tuple(kept))
            way = rng.integers(len(self.form.mentions), size=len(sentences))[sentences]
            passes = [
                each
                for number, name in enumerate(self.form.mentions)
                for each in ways[name]
                if way[each.rows[0]] == number
            ]
            return Lesson(_lengths(passes), partial(loss, passes), len(taught))

        def score() -> float:
            found = {way: self._scores(checked, way) for way in self.form.mentions}
            latest.clear()
            latest.update({way: best_f1(scores, possible[held]) for way, scores in found.items()})
            return best_f1(np.mean(list(found.values()), axis=0), possible[held])

        plan = trainer.network.encoder.plan(epochs=5, steps=2000, most_epochs=20)
        if self.form.input == "packed":
            plan = replace(plan, fresh_rate=max(_PACKED_HEAD_RATE, plan.rate))
        trainer.fit(lesson, plan, score if len(checked) else None)

    def scores(self, pairs: Pairs, draw: int | None = None) -> Floats:
        """(pairs, classes), with minus infinity where a class is not allowed."""
        found: Floats = np.mean([self._scores(pairs, w, draw) for w in self.form.mentions], axis=0)
        return found

    def _scores(self, pairs: Pairs, way: Mentions, draw: int | None = None) -> Floats:
        allowed = pairs.allowed
        out = np.empty(allowed.shape, np.float32)
        for low in range(0, len(pairs), _AT_ONCE):
            passes = self._passes(pairs.take(np.arange(low, min(low + _AT_ONCE, len(pairs)))), way)
            found = self.trainer.predict(_lengths(passes), partial(self._run, passes), draw)
            for _, (rows, scores) in found:
                out[low + rows] = scores.cpu().numpy()
        return np.where(allowed, out, np.float32(-np.inf))

    def _passes(self, pairs: Pairs, way: Mentions) -> list[Pass]:
        vocabulary, length = self.vocabulary, self.trainer.network.encoder.length
        view, form = view_of(pairs, vocabulary, way == "hidden"), self.form
        if form.input == "packed":
            anchored = self.options.packing == "partners"
            return list(packed(pairs, view, vocabulary.frames[0], length, form.reach, anchored))
        return list((masked if form.input == "masked" else marked)(pairs, view, vocabulary, length))

    def _run(self, among: list[Pass], batch: Ints) -> tuple[Ints, Tensor]:
        """The pairs that a batch of passes answers, and their scores."""
        tensor, passes = self.trainer.tensor, [among[place] for place in batch]
        rows = padded([each.rows for each in passes], -1)
        # Matrix routines are prepared anew for each shape, so it pays to have few shapes.
        cells = padded([each.cells for each in passes], -1, multiple=4)
        scores = self.trainer.network(tensor(cells), tensor(padded([p.reads for p in passes])))
        return rows[rows >= 0], scores[tensor(rows >= 0)]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self.form)), encoding="utf-8")
        self.vocabulary.save(folder)
        self.trainer.network.encoder.save(folder)
        self.trainer.save(folder)

    @classmethod
    def load(
        cls, classes: PairClasses, options: TransformerRelationOptions, seed: int, folder: Path
    ) -> "TransformerClassifier":
        form = Form(**json.loads((folder / _FILE).read_bytes()))
        loaded = cls(classes, options, seed, folder, replace(form, mentions=tuple(form.mentions)))
        loaded.trainer.load(folder)
        return loaded


def _lengths(passes: list[Pass]) -> Ints:
    return np.array([len(each.cells) for each in passes], np.int64)


def _first_form(options: TransformerRelationOptions, encoder: Encoder, folder: Path) -> Form:
    given = options.input
    if given == "packed" and not encoder.packable:
        given = "markers"
        _say_unpackable(options.encoder or str(folder))
    way = options.mentions or ("auto" if given == "packed" else "shown")
    return Form(given, ("shown", "hidden") if way == "auto" else (way,))


@cache
def _say_unpackable(name: str) -> None:
    logging.getLogger("chartmark").warning(
        "The encoder %s cannot be packed, so input=markers is used, which is far slower.", name
    )
