"""A batch of documents as models see it: tokens, sentences and mentions, in arrays."""

import copy
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Final

import numpy as np

from chartmark.core import Document, Entity, Span
from chartmark.text.compiled import Bools, Ints, ranges
from chartmark.text.languages import language_rules
from chartmark.text.sentences import sentence_starts
from chartmark.text.tokens import GLUED, Tokens

LONGEST_SENTENCE: Final = 300
"""Tokens after which text with no sentence end is broken at a clause or a space."""


@dataclass(frozen=True)
class Mentions:
    """The entities of a corpus in reading order, each with the tokens that it touches."""

    entities: list[Entity]
    documents: Ints
    firsts: Ints
    lasts: Ints
    """One past the final token."""
    bounds: Ints
    """Document `i` holds mentions `bounds[i]` to `bounds[i + 1]`."""
    derived: dict[Hashable, object] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.entities)

    def label_numbers(self, labels: Sequence[str]) -> Ints:
        """The place of each mention's label among the labels, or -1."""
        number = {label: place for place, label in enumerate(labels)}
        return np.array([number.get(entity.label, -1) for entity in self.entities], np.int64)


class Corpus:
    """Documents tokenised together. Tokens and sentences are numbered across the whole batch."""

    def __init__(self, documents: Iterable[Document], language: str = "en") -> None:
        self.documents = tuple(documents)
        self.language = language
        self.tokens = Tokens([document.text for document in self.documents])
        self._opens = _sentence_openers(self.documents, self.tokens, language)

    def with_documents(self, documents: Iterable[Document]) -> "Corpus":
        """The same texts with other annotations, sharing the tokens and what is cached on them."""
        other = copy.copy(self)
        other.documents = tuple(documents)
        pairs = zip(self.documents, other.documents, strict=True)
        if any(old.entities != new.entities for old, new in pairs):
            other.__dict__.pop("mentions", None)
            other.__dict__.pop("sentences", None)
        return other

    @cached_property
    def mentions(self) -> Mentions:
        bounds = self.tokens.bounds
        worded = (bounds[1:] > bounds[:-1]).tolist()
        held = [d.entities if ok else () for d, ok in zip(self.documents, worded, strict=True)]
        entities = [entity for group in held for entity in group]
        counts = np.array([len(group) for group in held], np.int64)
        documents = np.repeat(np.arange(len(held)), counts)
        starts = np.array([entity.fragments[0][0] for entity in entities], np.int64)
        ends = np.array([entity.fragments[-1][1] for entity in entities], np.int64)
        firsts, lasts = self.tokens.covering(documents, starts, ends)
        # An entity of white space alone borrows the nearest token.
        firsts = np.minimum(firsts, bounds[documents + 1] - 1)
        lasts = np.maximum(lasts, firsts + 1)
        return Mentions(entities, documents, firsts, lasts, np.append(0, np.cumsum(counts)))

    @cached_property
    def sentences(self) -> Ints:
        """Sentence `i` is tokens `sentences[i]` to `sentences[i + 1]`. None ends in an entity."""
        opens = self._opens.copy()
        opens[ranges(self.mentions.firsts + 1, self.mentions.lasts)] = False
        return np.flatnonzero(opens)

    @property
    def origins(self) -> Ints:
        """For each document, a number that it shares with the synthetic text made from it."""
        notes = list(enumerate(self.documents))
        places = {note.id: n for n, note in notes if not note.synthetic}
        found = [places.setdefault(note.synthetic, n) if note.synthetic else n for n, note in notes]
        return np.array(found, np.int64)

    def is_synthetic(self, tokens: Ints) -> Bools:
        made = np.array([note.synthetic is not None for note in self.documents], np.bool_)
        return made[self.tokens.text_of(tokens)]

    def origin_of(self, tokens: Ints) -> Ints:
        return self.origins[self.tokens.text_of(tokens)]

    def crosses_sentences(self, firsts: Ints, lasts: Ints) -> Bools:
        """Whether each range of tokens would be split if the text had no annotations."""
        before = np.cumsum(self._opens)
        return np.asarray(before[lasts - 1] > before[firsts])

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentences, tokens, side="right") - 1

    def sentence_tokens(self, document: int) -> list[list[Span]]:
        """The offsets of each token of each sentence of one document."""
        tokens = self.tokens
        low, high = np.searchsorted(self.sentences, tokens.bounds[document : document + 2])
        origin = tokens.text_starts[document]
        return [
            list(
                zip(
                    (tokens.starts[first:last] - origin).tolist(),
                    (tokens.ends[first:last] - origin).tolist(),
                    strict=True,
                )
            )
            for first, last in pairwise(self.sentences[low : high + 1])
        ]


def _sentence_openers(documents: Sequence[Document], tokens: Tokens, language: str) -> Bools:
    """For each token, and one past the last, whether a sentence starts there."""
    rules = language_rules(language)
    offsets: list[int] = []
    for document, origin in zip(documents, tokens.text_starts.tolist(), strict=False):
        given = [start for start, _ in document.sentences]
        offsets += [origin + start for start in given or sentence_starts(document.text, rules)]
    opens = np.zeros(len(tokens) + 1, np.bool_)
    opens[tokens.bounds] = True
    opens[np.searchsorted(tokens.starts, np.array(offsets, np.int64))] = True
    starts = np.flatnonzero(opens)
    for long in np.flatnonzero(np.diff(starts) > LONGEST_SENTENCE):
        if not documents[int(tokens.text_of(starts[long : long + 1])[0])].sentences:
            opens[list(_clause_breaks(tokens, starts[long], starts[long + 1]))] = True
    return opens


def _clause_breaks(tokens: Tokens, first: int, last: int) -> Iterator[int]:
    while last - first > LONGEST_SENTENCE:
        window = np.arange(first + LONGEST_SENTENCE, first + LONGEST_SENTENCE // 2, -1)
        before = tokens.folds[tokens.starts[window - 1]]
        rank = (tokens.gaps[window] != GLUED) * (1 + (before == 44) + 2 * np.isin(before, (46, 59)))
        first = int(window[rank.argmax()])
        yield first


def batches(documents: Iterable[Document], characters: int = 300_000) -> Iterator[list[Document]]:
    """Group a stream of documents so that each group is worth a call and fits in memory."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 100  # An empty note has a cost too.
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
