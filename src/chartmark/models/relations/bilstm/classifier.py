"""Training and running the network on pairs."""

from pathlib import Path
from typing import Final

import numpy as np
from torch import Tensor

from chartmark.embeddings import Embeddings
from chartmark.models.entities.bilstm_crf.lexicon import Lexicon
from chartmark.models.entities.neural.network import Batch
from chartmark.models.relations.bilstm.network import PairReader, lengths
from chartmark.models.relations.bilstm.options import BilstmOptions
from chartmark.models.relations.calibration import best_f1
from chartmark.models.relations.losses import PairLoss
from chartmark.neural.loop import Lesson, Plan, Trainer
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints

_PLAN: Final = Plan(rate=2e-3, epochs=15, steps=0, most_epochs=15, clip=5.0)
_FEWEST_BATCHES: Final = 10


class Classifier:
    def __init__(
        self, lexicon: Lexicon, classes: PairClasses, options: BilstmOptions, seed: int
    ) -> None:
        self.options = options
        self.trainer = Trainer(lambda: PairReader(lexicon, classes, options), options, seed)

    @classmethod
    def fitted(
        cls, pairs: Pairs, possible: Bools, held: Bools, options: BilstmOptions, seed: int
    ) -> "Classifier":
        """Learn from the pairs that are not `held`, and stop by those that are."""
        taught, checked = (pairs.take(np.flatnonzero(rows)) for rows in (~held, held))
        batch = int(np.clip(len(taught) // _FEWEST_BATCHES, 1, options.batch))
        starts, ends = np.unique(taught.extents(), axis=1)
        text, given = Batch(pairs.corpus, starts, ends, None), options.read_embeddings()
        lexicon = Lexicon.of(text, Embeddings(given.vectors) if given else None)
        made = cls(lexicon, pairs.classes, options.model_copy(update={"batch": batch}), seed)
        trainer, measure = made.trainer, PairLoss(taught.allowed, possible[~held], options.balanced)

        def loss(rows: Ints) -> Tensor:
            return measure(rows, trainer.network(taught.take(rows)))

        def score() -> float:
            return best_f1(made.scores(checked), possible[held])

        lesson = Lesson(lengths(taught, options.length), loss, len(taught))
        trainer.fit(lambda _: lesson, _PLAN, score if len(checked) else None)
        return made

    def scores(self, pairs: Pairs, draw: int | None = None) -> Floats:
        """(pairs, classes), with minus infinity where a class is not allowed."""
        allowed, sizes = pairs.allowed, lengths(pairs, self.options.length)
        out, network = np.empty(allowed.shape, np.float32), self.trainer.network
        for rows, scores in self.trainer.predict(sizes, lambda r: network(pairs.take(r)), draw):
            out[rows] = scores.cpu().numpy()
        return np.where(allowed, out, np.float32(-np.inf))

    def save(self, folder: Path) -> None:
        self.trainer.network.lexicon.save(folder)
        self.trainer.save(folder)

    @classmethod
    def load(
        cls, classes: PairClasses, options: BilstmOptions, seed: int, folder: Path
    ) -> "Classifier":
        loaded = cls(Lexicon.load(folder), classes, options, seed)
        loaded.trainer.load(folder)
        return loaded
