"""The `dictionary` entity model: listed terms and nothing else."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import ClassVar

import numpy as np

from chartmark.core import LossReport, Schema
from chartmark.core.options import Options
from chartmark.distant import Dictionary, Matches, Term
from chartmark.models.entities.base import Spans
from chartmark.models.entities.listed import LISTED, in_sentences, match_keys, rejected_keys
from chartmark.text import Corpus
from chartmark.text.compiled import Ints
from chartmark.text.tags import Supervision, supervision


class DictionaryEntities:
    """A label with no term list takes its terms from the confirmed mentions."""

    Options: ClassVar[type[Options]] = Options

    def __init__(self, schema: Schema, options: object, seed: int) -> None:
        self.labels = schema.entity_labels
        self.terms: Dictionary | None = None
        self._mentions, self._rejected = Dictionary({}), np.zeros(0, np.int64)

    def _unlisted(self) -> list[int]:
        listed = self.terms.labels if self.terms else ()
        return [number for number, label in enumerate(self.labels) if label not in listed]

    def fit(self, corpus: Corpus, loss: LossReport) -> None:
        known = supervision(corpus, self.labels, loss)
        lists = {self.labels[n]: _mentions(corpus, known, n) for n in self._unlisted()}
        self._mentions = Dictionary(lists)
        found = self._mentions.find(corpus.tokens, self.labels)
        self._rejected = rejected_keys(corpus.tokens, found, known)

    def predict(self, corpus: Corpus, sentences: Ints) -> Spans:
        found = self._mentions.find(corpus.tokens, self.labels)
        rejected = np.isin(match_keys(corpus.tokens, found), self._rejected)
        found = found.take(np.isin(found.labels, self._unlisted()) & ~rejected)
        if self.terms:
            listed = self.terms.find(corpus.tokens, self.labels)
            found = Matches(*np.hstack((astuple(listed), astuple(found))))
            found = found.take(np.lexsort((-found.lasts, found.firsts)))
        found = in_sentences(found, corpus, sentences).longest()
        probabilities = np.full(len(found.firsts), LISTED, np.float32)
        return Spans(found.firsts, found.lasts, found.labels, probabilities, probabilities > 0)

    def save(self, folder: Path) -> None:
        self._mentions.save(folder / "mentions.npz")
        np.savez(folder / "rejected.npz", allow_pickle=False, keys=self._rejected)

    def load(self, folder: Path) -> None:
        self._mentions = Dictionary.load(folder / "mentions.npz")
        with np.load(folder / "rejected.npz", allow_pickle=False) as arrays:
            self._rejected = arrays["keys"]


def _mentions(corpus: Corpus, known: Supervision, label: int) -> Iterator[Term]:
    own = known.labels == label
    for note, start, end in zip(
        *corpus.tokens.spans(known.firsts[own], known.lasts[own]), strict=True
    ):
        yield Term(corpus.documents[note].text[start:end])
