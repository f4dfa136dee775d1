"""The base of the neural taggers. It loads without torch."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeVar

import numpy as np

from chartmark.core import LossReport, Schema
from chartmark.models.entities.base import Spans
from chartmark.models.entities.neural.options import NeuralTaggerOptions
from chartmark.models.entities.tagging.spans import choose, found_in, side_by_side
from chartmark.models.entities.tagging.tagger import Tagger
from chartmark.models.entities.tagging.term_lists import term_marks
from chartmark.neural.holdout import hold_out
from chartmark.neural.options import require_neural
from chartmark.text import Corpus
from chartmark.text.compiled import Bools, Doubles, Floats, Ints
from chartmark.text.tags import Supervision

if TYPE_CHECKING:
    from chartmark.models.entities.neural.labeller import Labeller
    from chartmark.models.entities.neural.network import Reader, SentenceBatch

T = TypeVar("T", bound=NeuralTaggerOptions)

_FILE: Final = "tagger.npz"
_NETWORK: Final = "network"


class NeuralTagger(Tagger[T]):
    def __init__(self, schema: Schema, options: T, seed: int) -> None:
        require_neural("This entity model")
        super().__init__(schema, options, seed)
        self.labeller: Labeller | None = None

    @abstractmethod
    def _new_reader(self, text: "SentenceBatch") -> Callable[[], "Reader"]:
        """How to make an untrained reader that will learn from this text."""

    @abstractmethod
    def _saved_reader(self, folder: Path) -> "Reader": ...

    def learn(self, corpus: Corpus, known: Supervision, loss: LossReport) -> None:
        self._train(corpus, known, loss)

    def _train(self, corpus: Corpus, known: Supervision, loss: LossReport) -> "SentenceBatch":
        """Fit the network, and return the sentences that were held out from it."""
        from chartmark.models.entities.neural.labeller import Labeller

        starts, ends = corpus.sentences[known.sentences], corpus.sentences[known.sentences + 1]
        text, real = self._batch(corpus, starts, ends, True), ~corpus.is_synthetic(starts)
        counts = np.searchsorted(known.firsts, ends) - np.searchsorted(known.firsts, starts)
        held = hold_out(corpus.origin_of(starts), counts * real, self.options.holdout, self.seed)
        taught, checked = (text.take(np.flatnonzero(rows)) for rows in (~held, held & real))
        reader, self.labeller = self._new_reader(taught), None
        if not len(known.firsts):
            return checked
        layers = known.layers(loss)
        labeller = Labeller(reader, len(self.labels), len(layers), self.options, self.seed)

        def score() -> float:
            threshold = self.options.threshold
            chosen = [s[:, s[4] > 0 if len(s) > 4 else choose(s, threshold)] for s in likely()]
            right, found = judged([np.hstack(chosen)], known, checked)
            return float(2 * (right & (found[0] > 0)).sum() / (right.sum() + (found > 0).sum()))

        def likely() -> list[Doubles]:
            return labeller.likely(checked)

        labeller.fit(taught, layers, known, score if held.any() else None)
        self.labeller = labeller
        return checked

    def likely(
        self, corpus: Corpus, starts: Ints, ends: Ints, draw: int | None = None
    ) -> list[Doubles]:
        if self.labeller is None:
            return []
        return self.labeller.likely(self._batch(corpus, starts, ends, False), draw)

    def samples(self, corpus: Corpus, spans: Spans, count: int) -> Floats:
        """(count, spans): the probability of each span with dropout left on."""
        sentences = np.unique(corpus.sentence_of(spans.firsts))
        if self.labeller is None or not len(sentences):
            return np.tile(spans.probabilities, (count, 1))
        starts, ends = corpus.sentences[sentences], corpus.sentences[sentences + 1]
        drawn = [np.hstack(self.likely(corpus, starts, ends, draw)) for draw in range(count)]
        return found_in(spans.rows(), drawn)

    def _batch(self, corpus: Corpus, starts: Ints, ends: Ints, training: bool) -> "SentenceBatch":
        from chartmark.models.entities.neural.network import SentenceBatch

        marks = term_marks(self.terms, corpus, training)
        return SentenceBatch(corpus, starts, ends, marks[0] if marks else None)

    def save(self, folder: Path) -> None:
        depth = 0
        if self.labeller:
            trainer = self.labeller.trainer
            depth = len(trainer.network.steps)
            (folder / _NETWORK).mkdir()
            trainer.network.reader.save(folder / _NETWORK)
            trainer.save(folder / _NETWORK)
        np.savez(folder / _FILE, examples=self._examples, rejected=self._rejected, depth=depth)

    def load(self, folder: Path) -> None:
        from chartmark.models.entities.neural.labeller import Labeller

        with np.load(folder / _FILE) as arrays:
            self._examples, self._rejected = arrays["examples"], arrays["rejected"]
            self.labeller, depth = None, int(arrays["depth"])
        if depth:
            own, labels = folder / _NETWORK, len(self.labels)
            self.labeller = Labeller(
                lambda: self._saved_reader(own), labels, depth, self.options, self.seed
            )
            self.labeller.trainer.load(own)


def judged(sets: list[Doubles], known: Supervision, text: "SentenceBatch") -> tuple[Bools, Doubles]:
    """For each span of these sentences that is annotated or in a set, and that was checked for:
    whether it is annotated, and (sets, spans) its probabilities.
    """
    own = np.isin(known.firsts, text.tokens)
    gold = np.vstack((known.firsts, known.lasts, known.labels, np.ones(len(own))))[:, own]
    spans, table = side_by_side([gold.astype(np.float64), *sets])
    firsts, _, labels = spans.astype(np.int64)
    checked = (table[0] > 0) | ~known.unknown[known.states[firsts], labels]
    return table[0, checked] > 0, table[1:, checked]
