"""Fitting, applying and storing the `transformer` tagger."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from chartmark.core import LossReport, Schema
from chartmark.core.options import Grid, Options, validate
from chartmark.models.entities.fast.model import FastEntities, FastEntityOptions
from chartmark.models.entities.neural.model import NeuralTagger, judged
from chartmark.models.entities.neural.options import NeuralTaggerOptions
from chartmark.models.entities.tagging.spans import side_by_side
from chartmark.neural.options import EncoderOptions
from chartmark.text import Corpus
from chartmark.text.compiled import Doubles, Ints
from chartmark.text.tags import Supervision

if TYPE_CHECKING:
    from chartmark.models.entities.neural.network import Reader, SentenceBatch

_FILE, _LINEAR = "blend.json", "linear"
_EVEN, _PRIOR = 0.5, 10.0
"""The network's share of the answer, and the held-out disagreements that would outweigh that."""


class TransformerEntityOptions(NeuralTaggerOptions, EncoderOptions):
    GRID: ClassVar[Grid] = {"epochs": (4, 8), "batch": (8, 16)}

    linear: bool = Field(
        True, description="Blend in the answer of `fast`, unless decoding is viterbi."
    )


class TransformerEntities(NeuralTagger[TransformerEntityOptions]):
    Options: ClassVar[type[Options]] = TransformerEntityOptions

    def __init__(self, schema: Schema, options: TransformerEntityOptions, seed: int) -> None:
        super().__init__(schema, options, seed)
        linear = validate(FastEntityOptions, {"embeddings": options.embeddings})
        self._linear, self.share = FastEntities(schema, linear, seed), 1.0
        """The network's share of each probability."""

    def _new_reader(self, text: "SentenceBatch") -> Callable[[], "Reader"]:
        from chartmark.models.entities.transformer.reader import PieceReader
        from chartmark.neural.encoder import Encoder
        from chartmark.neural.pretrained import locate, read_vocabulary

        folder = locate(self.options.encoder, text.corpus.language)
        return lambda: PieceReader(Encoder(folder, self.options), read_vocabulary(folder))

    def _saved_reader(self, folder: Path) -> "Reader":
        from chartmark.models.entities.transformer.reader import PieceReader
        from chartmark.neural.encoder import Encoder
        from chartmark.neural.pieces import Vocabulary

        return PieceReader(Encoder(folder, self.options, weights=False), Vocabulary.load(folder))

    def learn(self, corpus: Corpus, known: Supervision, loss: LossReport) -> None:
        self.options.read_embeddings()  # A wrong path is refused before the long part.
        held, self.share = self._train(corpus, known, loss), 1.0
        if not (self.labeller and self.options.linear and self.options.decoding == "marginals"):
            return
        self._linear.terms = self.terms
        self.share = self._best_share(corpus, known, held) if len(held.starts) else _EVEN
        self._linear.learn(corpus, known, LossReport())

    def _best_share(self, corpus: Corpus, known: Supervision, held: "SentenceBatch") -> float:
        """The share with the least squared error on the held-out notes, drawn towards even."""
        aside, starts = corpus.origin_of(held.starts), corpus.sentences[known.sentences]
        kept = ~np.isin(corpus.origin_of(known.firsts), aside)
        rest = replace(
            known,
            sentences=known.sentences[~np.isin(corpus.origin_of(starts), aside)],
            firsts=known.firsts[kept],
            lasts=known.lasts[kept],
            labels=known.labels[kept],
        )
        self._linear.learn(corpus, rest, LossReport())
        found = [np.hstack(m.likely(corpus, held.starts, held.ends)) for m in (self, self._linear)]
        right, (network, linear) = judged(found, known, held)
        apart = network - linear
        share = ((right - linear) @ apart + _PRIOR * _EVEN) / (apart @ apart + _PRIOR)
        return float(np.clip(share, 0.1, 0.9))

    def likely(
        self, corpus: Corpus, starts: Ints, ends: Ints, draw: int | None = None
    ) -> list[Doubles]:
        layers = super().likely(corpus, starts, ends, draw)
        if self.share == 1:
            return layers
        self._linear.terms, shares = self.terms, np.array([self.share, 1 - self.share])
        pairs = zip(layers, self._linear.likely(corpus, starts, ends), strict=True)
        return [np.vstack((spans, shares @ table)) for spans, table in map(side_by_side, pairs)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _FILE).write_text(json.dumps({"share": self.share}), encoding="utf-8")
        if self.share < 1:
            (folder / _LINEAR).mkdir()
            self._linear.save(folder / _LINEAR)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.share = json.loads((folder / _FILE).read_bytes())["share"]
        if self.share < 1:
            self._linear.load(folder / _LINEAR)
