"""Training, applying and storing the tagger."""

from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chartmark.core import LossReport, Schema
from chartmark.distant import Dictionary, Matches
from chartmark.models.entities.base import Spans
from chartmark.models.entities.fast.abbreviations import short_forms
from chartmark.models.entities.fast.consistency import harmonise, span_numbers
from chartmark.models.entities.fast.lattice import Doubles
from chartmark.models.entities.fast.phrases import Phrases, remember
from chartmark.models.entities.fast.rows import find_features, number_features
from chartmark.models.entities.fast.scoring import choose, likely_spans
from chartmark.models.entities.fast.term_lists import ENOUGH, term_marks, with_matches
from chartmark.models.entities.fast.training import train_layer
from chartmark.models.entities.listed import in_sentences, match_keys, rejected_keys
from chartmark.options import Grid, Options
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Floats, Ints, ranges
from chartmark.text.keys import index_keys
from chartmark.text.tags import supervision

_UNCHECKED = 0.9
"""The odds that a token has a label that nobody checked it for, against its having none.
At even odds nothing would stop a new label, with few examples against it, claiming every word."""
_FAINT = 0.01
"""A feature with no weight above this is left out of the model."""


class FastEntityOptions(Options):
    GRID: ClassVar[Grid] = {"dropout": (0.1, 0.25), "threshold": (0.3, 0.4, 0.5)}

    epochs: int = Field(8, ge=1, le=200, description="Passes over the training text.")
    dropout: float = Field(
        0.25, ge=0, lt=1, description="Share of a token's features hidden at each training step."
    )
    threshold: float = Field(
        0.4, gt=0, le=1, description="Least confidence of an entity. Lower it to miss fewer."
    )


class _Layer(NamedTuple):
    weights: NDArray[np.int8]
    """(features, tags), each row in units of its scale: a quarter of the memory to fetch."""
    scales: Floats
    steps: Doubles


class FastEntities:
    Options: ClassVar[type[Options]] = FastEntityOptions

    def __init__(self, schema: Schema, options: FastEntityOptions, seed: int) -> None:
        self.labels, self.options, self.seed = schema.entity_labels, options, seed
        self.terms: Dictionary | None = None
        nothing = np.zeros(0, np.int64)
        self._examples, self._rejected = np.zeros(len(self.labels), np.int64), nothing
        self._adopt(nothing, Phrases(nothing, nothing, nothing, nothing), [])

    def _adopt(self, keys: Ints, phrases: Phrases, layers: list[_Layer]) -> None:
        self._keys, self._phrases, self._layers = keys, phrases, layers
        self._table = index_keys(keys)

    def fit(self, corpus: Corpus, loss: LossReport) -> None:
        known = supervision(corpus, self.labels, loss)
        starts, ends = corpus.sentences[known.sentences], corpus.sentences[known.sentences + 1]
        phrases, marks = remember(corpus.tokens, known, starts, ends)
        marks = self._with_term_marks(marks, corpus.tokens)
        self._examples = np.bincount(known.labels, minlength=len(self.labels))
        self._rejected = self._rejected[:0]
        if early := self._early_matches(corpus.tokens):
            self._rejected = rejected_keys(corpus.tokens, early, known)
        if not len(starts):
            self._adopt(self._keys[:0], phrases, [])
            return
        rows, keys, dropout, local = number_features(
            corpus.tokens, starts, ends, marks, self.options.dropout
        )
        at, bounds = ranges(starts, ends), np.append(0, np.cumsum(ends - starts))
        rng = np.random.default_rng(self.seed)
        # Little text is passed over more often: it costs nothing, and the weights need the steps.
        epochs = round(self.options.epochs * np.clip((30_000 / len(at)) ** 0.5, 1, 3))
        odds = _UNCHECKED * known.unknown * (self._examples > 0)
        layers = []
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

    def predict(self, corpus: Corpus, sentences: Ints) -> Spans:
        tokens, found = corpus.tokens, [np.zeros((5, 0))]
        starts, ends = corpus.sentences[sentences], corpus.sentences[sentences + 1]
        if len(starts) and self._layers:
            marks = self._with_term_marks(self._phrases.marks(tokens, starts, ends), tokens)
            rows = find_features(self._table, tokens, starts, ends, marks)
            shorts = short_forms(tokens, starts, ends)
            for layer in self._layers:
                spans = likely_spans(rows, starts, ends, *layer)
                spans = harmonise(spans, tokens, starts, ends, shorts)
                found.append(np.vstack((spans, choose(spans, self.options.threshold))))
        spans = np.hstack(found)
        if early := self._early_matches(tokens):
            early = early.take(~np.isin(match_keys(tokens, early), self._rejected))
            early = in_sentences(early, corpus, sentences).longest()
            spans = with_matches(spans, early, len(tokens), self.options.threshold)
        # Of a span that both layers report, keep the chosen or else the likelier one.
        spans = spans[:, np.argsort(-spans[3] - spans[4], kind="stable")]
        spans = spans[:, np.unique(span_numbers(spans), return_index=True)[1]]
        firsts, lasts, labels = spans[:3].astype(np.int64)
        return Spans(firsts, lasts, labels, spans[3].astype(np.float32), spans[4] > 0)

    def _with_term_marks(self, marks: Ints, tokens: Tokens) -> Ints:
        return np.vstack((marks, *term_marks(self.terms, tokens))) if self.terms else marks

    def _early_matches(self, tokens: Tokens) -> Matches | None:
        """The listed terms of the labels that have too few examples to be judged."""
        if not self.terms:
            return None
        found = self.terms.find(tokens, self.labels)
        return found.take(self._examples[found.labels] < ENOUGH)

    def save(self, folder: Path) -> None:
        arrays = {"keys": self._keys, "phrases": np.array(self._phrases.arrays())}
        arrays |= {"examples": self._examples, "rejected": self._rejected}
        for depth, layer in enumerate(self._layers):
            arrays |= {f"{name}{depth}": array for name, array in layer._asdict().items()}
        np.savez(folder / "weights.npz", allow_pickle=False, **arrays)

    def load(self, folder: Path) -> None:
        with np.load(folder / "weights.npz", allow_pickle=False) as arrays:
            depths = range(sum(name.startswith("steps") for name in arrays))
            layers = [_Layer(*(arrays[f"{name}{d}"] for name in _Layer._fields)) for d in depths]
            self._adopt(arrays["keys"], Phrases(*arrays["phrases"]), layers)
            self._examples, self._rejected = arrays["examples"], arrays["rejected"]
