"""The units of work in a corpus, and which of them are still to be answered."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from chartmark.active import Unit
from chartmark.core import Entity, EntityKey, UsageError, includes
from chartmark.models import Pipeline
from chartmark.text import Corpus, Pairs, candidates, possible_classes
from chartmark.text.compiled import Bools, Ints, ranges
from chartmark.text.passages import fingerprints, passages


@dataclass(frozen=True, slots=True)
class Task:
    """A range of a note to read and, where the question is about one pair, its two entities."""

    document: str
    start: int
    end: int
    pair: tuple[Entity, Entity] | None = None
    fingerprint: int = 0
    """Equal for tasks that ask the same question in the same words."""

    @property
    def keys(self) -> tuple[EntityKey, EntityKey] | None:
        return self.pair and (self.pair[0].key, self.pair[1].key)


@dataclass(frozen=True)
class Examples:
    """For each example, the tokens to read. Unless they are pairs, examples do not overlap."""

    corpus: Corpus
    firsts: Ints
    lasts: Ints
    pairs: Pairs | None = None

    def __len__(self) -> int:
        return len(self.firsts)

    def take(self, rows: Ints) -> "Examples":
        pairs = None if self.pairs is None else self.pairs.take(rows)
        return Examples(self.corpus, self.firsts[rows], self.lasts[rows], pairs)

    def words(self) -> Ints:
        return self.corpus.tokens.count_words(self.firsts, self.lasts)

    def fingerprints(self) -> Ints:
        """Equal for examples that ask the same question in the same words."""
        keys = fingerprints(self.corpus.tokens, self.firsts, self.lasts)
        if self.pairs is not None:
            mentions = self.corpus.mentions
            for side in (self.pairs.firsts, self.pairs.seconds):
                place = (mentions.firsts[side] - self.firsts, mentions.lasts[side] - self.firsts)
                for part in (*place, self.pairs.types[side]):
                    keys = keys * 1_000_003 + part
        return keys

    def tasks(self) -> list[Task]:
        corpus = self.corpus
        asked: list[tuple[Entity, Entity] | None] = [None] * len(self)
        if self.pairs is not None:
            entities = corpus.mentions.entities
            sides = zip(self.pairs.firsts.tolist(), self.pairs.seconds.tolist(), strict=True)
            asked = [(entities[first], entities[second]) for first, second in sides]
        columns = (column.tolist() for column in corpus.tokens.spans(self.firsts, self.lasts))
        return [
            Task(corpus.documents[document].id, start, end, pair, key)
            for document, start, end, pair, key in zip(
                *columns, asked, self.fingerprints().tolist(), strict=True
            )
        ]


def all_examples(corpus: Corpus, pipeline: Pipeline, unit: Unit) -> Examples:
    if unit == "pair":
        if pipeline.entities:
            raise UsageError("Pairs can be asked only where entities are given, not learned.")
        pairs = candidates(corpus, pipeline.classes, pipeline.distance)
        return Examples(corpus, *pairs.extents(), pairs)
    tokens = corpus.tokens
    bounds = passages(corpus, pipeline.distance) if unit == "passage" else np.unique(tokens.bounds)
    return Examples(corpus, bounds[:-1], bounds[1:])


def unanswered(examples: Examples, pipeline: Pipeline) -> Bools:
    """Whether each example still has something unknown among what the pipeline learns."""
    if examples.pairs is not None:
        return np.asarray(possible_classes(examples.pairs)[0].sum(axis=1) > 1)
    entities = pipeline.schema.entity_labels if pipeline.entities else ()
    relations = pipeline.schema.relation_labels if pipeline.relations else ()
    grouped = defaultdict(list)
    for number, document in enumerate(examples.corpus.documents):
        for review in document.reviewed:
            grouped[review.entities, review.relations].append((number, review.start, review.end))
    # Reviews add up: one for the old labels and one for a new label leave nothing to ask.
    checkers = {
        tuple(names for names in grouped if includes(names[layer], label))
        for layer, labels in enumerate((entities, relations))
        for label in labels
    }
    tokens = examples.corpus.tokens
    read = np.zeros(len(tokens), np.int64)
    for groups in checkers:
        spans = np.array([span for names in groups for span in grouped[names]], np.int64)
        read[ranges(*tokens.within(*spans.reshape(-1, 3).T))] += 1
    unknown = read < len(checkers)
    if pipeline.attributes:
        # Text that holds no entity has nothing to say about an attribute.
        choices, corpus = pipeline.choices, examples.corpus
        unchecked = choices.applicable(corpus) & ~choices.reviewed(corpus)
        unknown[corpus.mentions.firsts[unchecked.any(axis=1)]] = True
    before = np.append(0, np.cumsum(unknown))
    return np.asarray(before[examples.lasts] > before[examples.firsts])
