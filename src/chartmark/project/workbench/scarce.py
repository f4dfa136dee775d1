"""Finding examples of the labels that have priority or few examples.

Doubt alone would starve them: a random sample of a large project seldom holds one, and a model
that has seen a single example can be quite sure of itself.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from chartmark.core import Document
from chartmark.models import Pipeline
from chartmark.store import Connection, annotations, notes, search, terms
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question

_FEW = 30
"""Confirmed examples below which a label is scarce, if it has under half the average too."""
_SCARCE_SHARE, _PRIORITY_SHARE = 0.05, 0.25


def shares(db: Connection, config: Settings, rng: np.random.Generator) -> dict[str, float]:
    """The share of the queue that is kept for each such entity label: at most half in all."""
    counts, labels = annotations.taught_counts(db, "entity"), config.schema.entity_labels
    enough = min(_FEW, sum(counts.values()) / len(labels) / 2)
    few = [label for label in labels if counts.get(label, 0) <= enough]
    # Drawn afresh each time, so that a label that never occurs does not keep the others out.
    kept = {few[place]: _SCARCE_SHARE for place in rng.permutation(len(few))[:2]}
    kept |= {label: _PRIORITY_SHARE for label in labels if label in config.priorities}
    return {label: share / max(1, 2 * sum(kept.values())) for label, share in kept.items()}


def likely_notes(db: Connection, labels: Iterable[str], rng: np.random.Generator) -> Iterator[int]:
    """Training notes with a listed or confirmed name of one of these labels."""
    last = search.last_number(db)
    for label in labels:
        names = terms.sample(db, label, rng.random(20))
        for number in annotations.training_notes_with(db, label, 10):
            note = notes.load(db, number).confirmed
            names += [e.quote(note.text) for e in note.entities if e.label == label][:2]
        hits = (
            islice(search.matching(db, names[n], int(rng.integers(last + 1)), prefix=False), 10)
            for n in rng.permutation(len(names))
        )
        yield from islice(chain.from_iterable(hits), 20)


def mixed_in(
    queue: list[Question],
    candidates: list[Question],
    documents: Mapping[int, Document],
    pipeline: Pipeline,
    kept: Mapping[str, float],
    rng: np.random.Generator,
) -> list[Question]:
    """The queue with each label's share of the candidates in which the model finds that label.

    Their places are random, because only the head of a queue is used before the next replaces it.
    """
    found = dict(zip(documents, pipeline.pipe(documents.values()), strict=True))
    mixed = list(queue)
    for label, share in kept.items():
        holders = (
            question
            for question in candidates
            if any(
                entity.label == label and question.start <= entity.start < question.end
                for entity in found[question.note].entities
            )
        )
        for question in islice(holders, round(share / (1 - share) * len(queue))):
            if all(other.fingerprint != question.fingerprint for other in mixed):
                wanted = replace(question, reason=f"It may hold an example of {label}.")
                mixed.insert(int(rng.integers(len(mixed) + 1)), wanted)
    return mixed
