"""Training, applying and storing the tagger."""

from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chartmark.core import LossReport, Schema
from chartmark.core.options import Grid, Options, Settings
from chartmark.models.entities.fast.likeness import trait_marks, word_traits
from chartmark.models.entities.fast.rows import find_features, number_features
from chartmark.models.entities.fast.scoring import likely_spans
from chartmark.models.entities.fast.training import train_layer
from chartmark.models.entities.tagging.phrases import Phrases, remember
from chartmark.models.entities.tagging.tagger import Tagger, TaggerOptions, open_odds
from chartmark.models.entities.tagging.term_lists import term_marks
from chartmark.models.words import WordTraits
from chartmark.text import Corpus
from chartmark.text.compiled import Doubles, Floats, Ints, ranges
from chartmark.text.keys import index_keys
from chartmark.text.tags import Supervision

_FAINT = 0.01
"""A feature with no weight above this is left out of the model."""


class FastEntityOptions(TaggerOptions):
    GRID: ClassVar[Grid] = {"dropout": (0.1, 0.25), "threshold": (0.3, 0.4, 0.5)}
    MEMBER: ClassVar[Settings] = {"epochs": 3}

    epochs: int = Field(8, ge=1, le=200, description="Passes over the training text.")
    dropout: float = Field(
        0.25, ge=0, lt=1, description="Share of a token's features hidden at each training step."
    )


class _Layer(NamedTuple):
    weights: NDArray[np.int8]
    """(features, tags), each row in units of its scale: a quarter of the memory to fetch."""
    scales: Floats
    steps: Doubles


class FastEntities(Tagger[FastEntityOptions]):
    Options: ClassVar[type[Options]] = FastEntityOptions

    def __init__(self, schema: Schema, options: FastEntityOptions, seed: int) -> None:
        super().__init__(schema, options, seed)
        nothing = np.zeros(0, np.int64)
        self._traits: WordTraits | None = None
        self._adopt(nothing, Phrases(nothing, nothing, nothing, nothing), [])

    def _adopt(self, keys: Ints, phrases: Phrases, layers: list[_Layer]) -> None:
        self._keys, self._phrases, self._layers = keys, phrases, layers
        self._table = index_keys(keys)

    def learn(self, corpus: Corpus, known: Supervision, loss: LossReport) -> None:
        starts, ends = corpus.sentences[known.sentences], corpus.sentences[known.sentences + 1]
        phrases, marks = remember(corpus, known, starts, ends)
        embeddings = self.options.read_embeddings()
        if not len(starts):
            self._adopt(self._keys[:0], phrases, [])
            return
        if embeddings:
            self._traits = word_traits(embeddings.vectors, corpus, known, self.labels, self.terms)
        rows, keys, dropout, local = number_features(
            corpus, starts, ends, self._all_marks(marks, corpus, True), self.options.dropout
        )
        at, bounds = ranges(starts, ends), np.append(0, np.cumsum(ends - starts))
        rng = np.random.default_rng(self.seed)
        # Little text is passed over more often: it costs nothing, and the weights need the steps.
        epochs = round(self.options.epochs * np.clip((30_000 / len(at)) ** 0.5, 1, 3))
        odds, layers = open_odds(known), []
        for tags in known.layers(loss):
            order = np.concatenate([rng.permutation(len(starts)) for _ in range(epochs)])
            seed = int(rng.integers(2**62))
            weights, steps = train_layer(
                rows, bounds, order, dropout, local, tags[at], known.states[at], odds, seed
            )
            scales = np.maximum(weights.max(axis=1), -weights.min(axis=1)) / 127 + 1e-12
            weights /= scales[:, None]
            layers.append(_Layer(np.rint(weights, out=weights).astype(np.int8), scales, steps))
        keep = np.max([layer.scales for layer in layers], axis=0) > _FAINT / 127
        self._adopt(keys[keep], phrases, [_Layer(w[keep], s[keep], t) for w, s, t in layers])

    def likely(self, corpus: Corpus, starts: Ints, ends: Ints) -> list[Doubles]:
        if not self._layers:
            return []
        marks = self._all_marks(self._phrases.marks(corpus.tokens, starts, ends), corpus, False)
        rows = find_features(self._table, corpus.tokens, starts, ends, marks)
        return [likely_spans(rows, starts, ends, *layer) for layer in self._layers]

    def _all_marks(self, marks: Ints, corpus: Corpus, training: bool) -> Ints:
        more = term_marks(self.terms, corpus, training) + trait_marks(self._traits, corpus.tokens)
        return np.vstack((marks, *more)) if more else marks

    def save(self, folder: Path) -> None:
        arrays = {"keys": self._keys, "phrases": np.array(self._phrases.arrays())}
        arrays |= {"examples": self._examples, "rejected": self._rejected}
        arrays |= {"traits": self._traits.table} if self._traits else {}
        for depth, layer in enumerate(self._layers):
            arrays |= {f"{name}{depth}": array for name, array in layer._asdict().items()}
        np.savez(folder / "weights.npz", allow_pickle=False, **arrays)

    def load(self, folder: Path) -> None:
        with np.load(folder / "weights.npz", allow_pickle=False) as arrays:
            depths = range(sum(name.startswith("steps") for name in arrays))
            layers = [_Layer(*(arrays[f"{name}{d}"] for name in _Layer._fields)) for d in depths]
            self._adopt(arrays["keys"], Phrases(*arrays["phrases"]), layers)
            self._examples, self._rejected = arrays["examples"], arrays["rejected"]
            self._traits = WordTraits(arrays["traits"]) if "traits" in arrays else None
