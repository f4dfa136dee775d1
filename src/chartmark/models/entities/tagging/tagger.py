"""The base of the models that tag tokens."""

from abc import ABC, abstractmethod
from typing import Final, Generic, TypeVar

import numpy as np
from pydantic import Field

from chartmark.core import LossReport, Schema
from chartmark.distant import Dictionary, Matches
from chartmark.models.entities.base import Spans
from chartmark.models.entities.listed import in_sentences, match_keys, rejected_keys
from chartmark.models.entities.tagging.abbreviations import short_forms
from chartmark.models.entities.tagging.consistency import harmonise
from chartmark.models.entities.tagging.spans import choose, span_numbers
from chartmark.models.entities.tagging.term_lists import ENOUGH, with_matches
from chartmark.models.words import EmbeddingOptions
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Doubles, Ints
from chartmark.text.tags import Supervision, supervision, with_counterexamples

_UNCHECKED: Final = 0.9
"""The odds that a token has a label that nobody checked it for, against its having none.
At even odds nothing would stop a new label, with few examples against it, claiming every word."""


class TaggerOptions(EmbeddingOptions):
    # A higher default would save an annotator a few edits, but leave more to notice unaided.
    threshold: float = Field(
        0.4, gt=0, le=1, description="Least confidence of an entity. Lower it to miss fewer."
    )


T = TypeVar("T", bound=TaggerOptions)


class Tagger(ABC, Generic[T]):
    """A subclass gives the likely spans of each layer of tags, and this chooses among them."""

    def __init__(self, schema: Schema, options: T, seed: int) -> None:
        self.labels, self.options, self.seed = schema.entity_labels, options, seed
        self.terms: Dictionary | None = None
        self._examples = np.zeros(len(self.labels), np.int64)
        self._rejected = np.zeros(0, np.int64)

    @abstractmethod
    def learn(self, corpus: Corpus, known: Supervision, loss: LossReport) -> None: ...

    @abstractmethod
    def likely(self, corpus: Corpus, starts: Ints, ends: Ints) -> list[Doubles]:
        """Each layer's spans in these sentences, which are at least one range of tokens.

        Spans come with a fifth row if the model has already chosen among them.
        """

    def fit(self, corpus: Corpus, loss: LossReport) -> None:
        known = supervision(corpus, self.labels, loss)
        real = ~corpus.is_synthetic(known.firsts)
        self._examples = np.bincount(known.labels[real], minlength=len(self.labels))
        self._rejected = self._rejected[:0]
        if early := self._early_matches(corpus.tokens):
            early = early.take(~corpus.is_synthetic(early.firsts))
            self._rejected = rejected_keys(corpus.tokens, early, known)
        self.learn(corpus, with_counterexamples(corpus, known), loss)

    def predict(self, corpus: Corpus, sentences: Ints) -> Spans:
        tokens, threshold, found = corpus.tokens, self.options.threshold, [np.zeros((5, 0))]
        starts, ends = corpus.sentences[sentences], corpus.sentences[sentences + 1]
        if len(starts) and (layers := self.likely(corpus, starts, ends)):
            shorts = short_forms(tokens, starts, ends)
            for spans in layers:
                if len(spans) < 5:
                    spans = harmonise(spans, tokens, starts, ends, shorts)
                    spans = np.vstack((spans, choose(spans, threshold)))
                found.append(spans)
        spans = np.hstack(found)
        if early := self._early_matches(tokens):
            early = early.take(~np.isin(match_keys(tokens, early), self._rejected))
            early = in_sentences(early, corpus, sentences).longest()
            spans = with_matches(spans, early, len(tokens), threshold)
        # Of a span that both layers report, keep the chosen or else the likelier one.
        spans = spans[:, np.argsort(-spans[3] - spans[4], kind="stable")]
        spans = spans[:, np.unique(span_numbers(spans), return_index=True)[1]]
        firsts, lasts, labels = spans[:3].astype(np.int64)
        return Spans(firsts, lasts, labels, spans[3].astype(np.float32), spans[4] > 0)

    def _early_matches(self, tokens: Tokens) -> Matches | None:
        """The listed terms of the labels that have too few examples to be judged."""
        if not self.terms:
            return None
        found = self.terms.find(tokens, self.labels)
        return found.take(self._examples[found.labels] < ENOUGH)


def open_odds(known: Supervision) -> Doubles:
    """(states, labels): 0 where a token was checked for a label, else the odds of its having it."""
    taught = np.bincount(known.labels, minlength=known.unknown.shape[1]) > 0
    return np.asarray(_UNCHECKED * known.unknown * taught)
