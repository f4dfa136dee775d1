"""Candidate pairs of entities, and what the annotations say about each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeVar, cast

import numpy as np

from chartmark.core import LossReport, Relation, Schema, includes
from chartmark.core.settings import MAX_DISTANCE
from chartmark.text.compiled import Bools, Ints, ranges
from chartmark.text.corpus import Corpus

T = TypeVar("T")

COVERAGE: Final = 0.97
"""The share of training relations that the default sentence distance must reach."""
_ONE_SIDED: Final = 10
"""Examples of a relation label for each pair that was denied it, above which it lacks those."""


class PairClasses:
    """The answers for a pair in reading order: class 0 is no relation, then each label in each
    direction that it has. `allowed[first label, second label]` marks those the schema permits.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.labels = [""]
        self.backward = [False]
        self.symmetric = [True]
        number = {label: place for place, label in enumerate(schema.entity_labels)}
        size = 1 + sum(1 if relation.symmetric else 2 for relation in schema.relations)
        self.allowed = np.zeros((len(number), len(number), size), np.bool_)
        self.allowed[:, :, 0] = True
        self._forward: dict[str, int] = {}
        for relation in schema.relations:
            forward = self._forward[relation.name] = len(self.labels)
            for backward in (False,) if relation.symmetric else (False, True):
                self.labels.append(relation.name)
                self.backward.append(backward)
                self.symmetric.append(relation.symmetric)
            for head, tail in relation.arguments:
                self.allowed[number[head], number[tail], forward] = True
                self.allowed[number[tail], number[head], len(self.labels) - 1] = True

    def __len__(self) -> int:
        return len(self.labels)

    def of(self, label: str, backward: bool) -> int | None:
        """The class of a relation whose head comes second (backward) or first."""
        forward = self._forward.get(label)
        return forward and forward + (backward and not self.symmetric[forward])

    def outside(self, names: frozenset[str] | None) -> Bools:
        """The classes still possible for an unlinked pair that was checked for these labels."""
        return np.array([not label or not includes(names, label) for label in self.labels])


@dataclass(frozen=True)
class Pairs:
    """Pairs of a corpus's mentions, the earlier one first, sorted by first and then second."""

    corpus: Corpus
    classes: PairClasses
    types: Ints
    """The number of each *mention's* label in the schema, or -1."""
    firsts: Ints
    seconds: Ints
    distances: Ints
    """Sentence boundaries between the two."""
    rows: Ints
    """The place of each pair among those that this is a subset of."""
    _whole: "Pairs | None" = None
    _derived: dict[Hashable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def documents(self) -> Ints:
        return self.corpus.mentions.documents[self.firsts]

    @property
    def allowed(self) -> Bools:
        """(pairs, classes): what the schema permits."""
        return self.classes.allowed[self.types[self.firsts], self.types[self.seconds]]

    def take(self, rows: Ints) -> "Pairs":
        """Some of the pairs, sharing what is cached."""
        return replace(
            self,
            firsts=self.firsts[rows],
            seconds=self.seconds[rows],
            distances=self.distances[rows],
            rows=self.rows[rows],
            _whole=self if self._whole is None else self._whole,
        )

    def cached(self, key: Hashable, derive: Callable[["Pairs"], T]) -> T:
        """Something derived once from the whole set of pairs. Index it by `rows`."""
        if key not in self._derived:
            self._derived[key] = derive(self if self._whole is None else self._whole)
        return cast(T, self._derived[key])

    def extents(self) -> tuple[Ints, Ints]:
        """The tokens to read for each pair: its first sentence to its last."""
        corpus = self.corpus
        first = corpus.sentence_of(corpus.mentions.firsts[self.firsts])
        return corpus.sentences[first], corpus.sentences[first + self.distances + 1]

    def find(self, firsts: Ints, seconds: Ints) -> Ints:
        """The row of each pair of mentions, or -1 where it is no candidate."""
        size = len(self.types)
        keys = np.append(self.firsts * size + self.seconds, size * size)
        rows = np.searchsorted(keys, firsts * size + seconds)
        return np.where(keys[rows] == firsts * size + seconds, rows, -1)

    def relation(self, row: int, answer: int, score: float | None = None) -> Relation:
        """The relation that a class other than 0 stands for on this pair."""
        entities, classes = self.corpus.mentions.entities, self.classes
        head, tail = entities[self.firsts[row]], entities[self.seconds[row]]
        if classes.backward[answer]:
            head, tail = tail, head
        return Relation(classes.labels[answer], head, tail, classes.symmetric[answer], score)


def candidate_chunks(
    corpus: Corpus, classes: PairClasses, distance: int, limit: int = 100_000
) -> Iterator[Pairs]:
    """The pairs that the schema allows within a sentence distance, about `limit` at a time."""
    mentions = corpus.mentions
    types = mentions.label_numbers(classes.schema.entity_labels)
    sentence = corpus.sentence_of(mentions.firsts)
    after = np.arange(1, len(mentions) + 1)
    reach = np.minimum(
        np.searchsorted(sentence, sentence + distance, side="right"),
        mentions.bounds[mentions.documents + 1],
    )
    linkable = np.pad(classes.allowed[:, :, 1:].any(axis=2), (0, 1))  # Label -1 links to nothing.
    cuts = np.flatnonzero(np.diff(np.cumsum(reach - after) // limit)) + 1
    for chunk in np.split(after - 1, cuts):
        firsts = np.repeat(chunk, reach[chunk] - after[chunk])
        seconds = ranges(after[chunk], reach[chunk])
        keep = linkable[types[firsts], types[seconds]]
        firsts, seconds = firsts[keep], seconds[keep]
        distances = sentence[seconds] - sentence[firsts]
        yield Pairs(corpus, classes, types, firsts, seconds, distances, np.arange(len(firsts)))


def candidates(corpus: Corpus, classes: PairClasses, distance: int) -> Pairs:
    """Every candidate pair at once. What is cached on them lasts until the entities change."""
    key, kept = (classes.schema, distance), corpus.mentions.derived
    if key not in kept:
        pairs = next(candidate_chunks(corpus, classes, distance, limit=2**62))
        # Without the corpus, since a cycle would hold its arrays until the collector next ran.
        kept[key] = {name: value for name, value in vars(pairs).items() if name != "corpus"}
    return Pairs(corpus, **cast(dict[str, Any], kept[key]))


def _links(corpus: Corpus) -> Iterator[tuple[int, int, Relation | frozenset[str] | None]]:
    """The two mention numbers of each relation, and of each judgement with its labels."""
    mentions = corpus.mentions
    for document, low, high in zip(
        corpus.documents, mentions.bounds.tolist(), mentions.bounds[1:].tolist(), strict=False
    ):
        if (
            low < high
            and document.predicted is None
            and (document.relations or document.judgements)
        ):
            number = {entity.key: n for n, entity in enumerate(document.entities, low)}
            for relation in document.relations:
                yield number[relation.head.key], number[relation.tail.key], relation
            for judged in document.judgements:
                yield number[judged.first.key], number[judged.second.key], judged.relations


def relation_distances(corpus: Corpus) -> Counter[int]:
    """How many of the annotated relations cross each number of sentence boundaries."""
    sentence = corpus.sentence_of(corpus.mentions.firsts).tolist()
    return Counter(
        abs(sentence[a] - sentence[b])
        for a, b, link in _links(corpus)
        if isinstance(link, Relation)
    )


def covering_distance(distances: Counter[int]) -> int:
    """The smallest distance that covers nearly all of the relations that any distance could."""
    covered = np.cumsum([distances[distance] for distance in range(MAX_DISTANCE + 1)])
    return int(np.argmax(covered >= COVERAGE * covered[-1]))


def possible_classes(pairs: Pairs, loss: LossReport | None = None) -> tuple[Bools, Bools]:
    """What the annotations leave possible: (pairs, classes), and whether they say anything.

    A linked pair has its relation's class. An unlinked one loses the labels for which it was
    judged, or for which one review holds both of its entities.
    """
    loss = loss or LossReport()
    classes, allowed = pairs.classes, pairs.allowed
    possible = allowed.copy()
    _apply_reviews(pairs, possible)
    links = list(_links(pairs.corpus))
    ends = np.array([link[:2] for link in links], np.int64).reshape(-1, 2)
    rows = pairs.find(ends.min(axis=1), ends.max(axis=1)).tolist()
    judged: dict[frozenset[str] | None, list[int]] = {}
    linked: dict[int, int] = {}
    for row, (head, tail, link) in zip(rows, links, strict=True):
        if not isinstance(link, Relation):
            judged.setdefault(link, []).extend([row] if row >= 0 else [])
        elif row < 0:
            loss.add("relation not learned: its entities are no candidate pair")
        elif not (answer := classes.of(link.label, head > tail)) or not allowed[row, answer]:
            loss.add("relation not learned: the schema does not allow it")
        elif linked.setdefault(row, answer) != answer:
            loss.add("relation not learned: its pair has another relation")
    for names, group in judged.items():
        possible[group] &= classes.outside(names)
    possible[list(linked)] = False
    possible[list(linked), list(linked.values())] = True
    return possible, cast(Bools, (possible != allowed).any(axis=1))


def with_counterexamples(pairs: Pairs, possible: Bools) -> Bools:
    """For a relation label that hardly any pair was denied, deny it to the open pairs that share an
    entity with one of its examples. With nothing against it, the label would link every pair.
    """
    possible, allowed, labels = possible.copy(), pairs.allowed, np.array(pairs.classes.labels)
    linked = ~possible[:, 0]
    for label in pairs.classes.schema.relation_labels:
        own = labels == label
        can = possible[:, own].any(axis=1)
        denied = allowed[:, own].any(axis=1) & ~can & ~linked
        if denied.sum() * _ONE_SIDED < (examples := can & linked).sum():
            ends = np.union1d(pairs.firsts[examples], pairs.seconds[examples])
            near = np.isin(pairs.firsts, ends) | np.isin(pairs.seconds, ends)
            possible[np.ix_(near & ~linked, own)] = False
    return possible


def untaught_relations(corpus: Corpus, schema: Schema) -> list[str]:
    """The labels with no example that some text was not checked for, though it was for others.

    To a model, an unlinked pair there is as likely to have such a label as to have none.
    """
    notes = corpus.documents
    used = {relation.label for note in notes for relation in note.relations}
    checked = {r.relations for note in notes for r in note.reviewed}
    checked |= {j.relations for note in notes for j in note.judgements}
    unused = (name for name in schema.relation_labels if name not in used)
    return [name for name in unused if any(names and name not in names for names in checked)]


def _apply_reviews(pairs: Pairs, possible: Bools) -> None:
    corpus = pairs.corpus
    origins = corpus.tokens.text_starts
    grouped: dict[frozenset[str] | None, list[tuple[int, int]]] = {}
    for document, origin in zip(corpus.documents, origins.tolist(), strict=False):
        for review in document.reviewed:
            span = (origin + review.start, origin + review.end)
            grouped.setdefault(review.relations, []).append(span)
    if not grouped:
        return
    mentions = corpus.mentions
    edges = np.array([(e.start, e.end) for e in mentions.entities], np.int64).reshape(-1, 2)
    edges += origins[mentions.documents, None]
    starts = edges[pairs.firsts, 0]
    ends = np.maximum(edges[pairs.firsts, 1], edges[pairs.seconds, 1])
    for names, spans in grouped.items():
        lows, highs = np.array([(-1, -1), *sorted(spans)]).T
        # Of the reviews that start at or before a pair, the one that reaches furthest decides.
        reach = np.maximum.accumulate(highs)[np.searchsorted(lows, starts, side="right") - 1]
        possible[ends <= reach] &= pairs.classes.outside(names)
