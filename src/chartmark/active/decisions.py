"""Running the models over a pool, to learn where they are unsure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from chartmark.active.committee import Committee
from chartmark.active.examples import Examples
from chartmark.models import Pipeline
from chartmark.strategies import Decisions
from chartmark.strategies.base import Scores, entropy
from chartmark.text import Corpus, Pairs, candidates
from chartmark.text.compiled import Ints, ranges
from chartmark.text.passages import fingerprints

_COLD = 20
"""With fewer entities than this, a model's lack of doubt means nothing."""


def decide(
    examples: Examples,
    read: Examples,
    pipeline: Pipeline,
    committee: Committee,
    priorities: Mapping[str, float],
) -> Decisions:
    """Spans share a topic when they have the same words, and pairs when in the same sentence."""
    corpus, parts = examples.corpus, []
    notes = corpus.documents
    labelled = [note for note in notes if note.annotated]
    if pipeline.entities:
        sentences = ranges(
            corpus.sentence_of(examples.firsts), corpus.sentence_of(examples.lasts - 1) + 1
        )
        spans = pipeline.entities.predict(corpus, np.unique(sentences))
        probabilities = _either(spans.probabilities)
        topics = fingerprints(corpus.tokens, spans.firsts, spans.lasts)
        counts = Counter(entity.label for note in labelled for entity in note.entities)
        weights = _label_weights(pipeline.schema.entity_labels, counts, priorities)[spans.labels]
        owners = _owners(examples, spans.firsts, spans.lasts)
        weights = weights * _reach(topics, probabilities)

        def draw(count: int) -> Scores:
            return _either(committee.spans(examples.corpus, spans, count))

        parts.append(Decisions(owners, probabilities, topics, weights, draw))
        if counts.total() < _COLD:
            parts.append(_new_words(examples, read))
        if pipeline.relations:
            found = zip(notes, pipeline.decode(corpus, spans), strict=True)
            corpus = corpus.with_documents(replace(n.bare(), entities=tuple(e)) for n, e in found)
    if pipeline.relations:
        pairs, owners = _pairs(examples, corpus, pipeline)
        probabilities = pipeline.relations.probabilities(pairs)
        counts = Counter(relation.label for note in labelled for relation in note.relations)
        weights = _label_weights(pipeline.classes.labels[1:], counts, priorities)
        weights, topics = weights[probabilities[:, 1:].argmax(axis=1)], pairs.extents()[0]
        parts.append(
            Decisions(owners, probabilities, topics, weights, partial(committee.pairs, pairs))
        )
    return _joined(parts)


def _either(chances: Scores) -> Scores:
    return np.stack((1 - chances, chances), axis=-1)


def _new_words(examples: Examples, read: Examples) -> Decisions:
    """A small doubt about each word that nobody has read yet, more where it is common.

    This makes the first passages varied and typical, and yields to any hit of a term list.
    """
    tokens = examples.corpus.tokens
    at = ranges(examples.firsts, examples.lasts)
    known = np.isin(tokens.words[at], tokens.words[ranges(read.firsts, read.lasts)])
    at = at[~known & (tokens.ends[at] - tokens.starts[at] > 3)]
    _, word, counts = np.unique(tokens.words[at], return_inverse=True, return_counts=True)
    owners, even = _owners(examples, at, at + 1), np.full((len(at), 2), 0.5)
    weights = 0.01 * np.log1p(counts[word])
    return Decisions(owners, even, word, weights, lambda count: np.tile(even, (count, 1, 1)))


def _pairs(examples: Examples, corpus: Corpus, pipeline: Pipeline) -> tuple[Pairs, Ints]:
    if examples.pairs is not None:
        return examples.pairs, np.arange(len(examples))
    pairs, mentions = candidates(corpus, pipeline.classes, pipeline.distance), corpus.mentions
    owners = _owners(examples, mentions.firsts[pairs.firsts], mentions.lasts[pairs.seconds])
    return pairs.take(np.flatnonzero(owners >= 0)), owners[owners >= 0]


def _owners(examples: Examples, firsts: Ints, lasts: Ints) -> Ints:
    """The example that holds each range of tokens, or -1."""
    owners = np.searchsorted(examples.firsts, firsts, side="right") - 1
    return np.where(lasts <= examples.lasts[owners], owners, -1)


def _reach(topics: Ints, probabilities: Scores) -> Scores:
    """Settling a word pays wherever else in the pool the model has the same doubt about it."""
    _, topic, counts = np.unique(topics, return_inverse=True, return_counts=True)
    doubt = entropy(probabilities) + 1e-9
    return np.asarray(np.sqrt(np.minimum(np.bincount(topic, doubt)[topic] / doubt, counts[topic])))


def _label_weights(
    labels: Sequence[str], counts: Counter[str], priorities: Mapping[str, float]
) -> Scores:
    """Raise the labels that have fewer examples than the rest, so that none is starved."""
    have = np.array([counts[label] for label in labels]) + 5.0
    wanted = np.array([priorities.get(label, 1.0) for label in labels])
    return np.asarray(wanted * np.clip((have.mean() / have) ** 0.25, 0.5, 3.0))


def _joined(parts: Sequence[Decisions]) -> Decisions:
    width = max(part.probabilities.shape[1] for part in parts)
    owners = np.concatenate([part.owners for part in parts])
    order = np.argsort(owners, kind="stable")[(owners < 0).sum() :]

    def stacked(arrays: Iterable[Scores]) -> Scores:
        padded = [np.pad(a, [(0, 0), (0, 0), (0, width - a.shape[2])]) for a in arrays]
        return np.asarray(np.concatenate(padded, axis=1)[:, order])

    return Decisions(
        owners[order],
        stacked(part.probabilities[None] for part in parts)[0],
        np.concatenate([part.topics for part in parts])[order],
        np.concatenate([part.weights for part in parts])[order],
        lambda count: stacked(part.draw(count) for part in parts),
    )
