"""Choosing what to annotate next: by the strategy, with a share kept for rare labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from chartmark.active import Unit
from chartmark.active.learner import Learner
from chartmark.core import Document
from chartmark.models import Pipeline
from chartmark.store import Connection, annotations, notes, search, settings, terms
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question
from chartmark.strategies import STRATEGIES

PRIORITY = 4.0
"""How much more a doubt about a label with priority counts."""
_FEW = 30
"""Confirmed examples below which a label is scarce, if it has under half the average too."""
_SCARCE_SHARE, _PRIORITY_SHARE = 0.05, 0.25


def sample_notes(
    db: Connection, rng: np.random.Generator, words: int, *, annotated: bool = False
) -> Iterator[int]:
    """Unfinished training notes from a random place, until they hold about this many words."""
    lot = int(rng.integers(notes.LOTS))
    for number, size in notes.unfinished(db, lot, annotated=annotated):
        yield number
        if (words := words - size - 20) <= 0:
            return


def learner(
    documents: Iterable[Document], pipeline: Pipeline, unit: Unit, rng: np.random.Generator
) -> Learner:
    return Learner(documents, pipeline.linker() if unit == "pair" else pipeline, unit, rng=rng)


def pick(
    learner: Learner,
    numbers: Mapping[str, int],
    strategy: str,
    count: int,
    config: Settings,
    asked: Iterable[int],
) -> list[Question]:
    """The learner's best questions about the notes with these ids, none asked twice."""
    kind = STRATEGIES[strategy]
    priorities = dict.fromkeys(config.priorities, PRIORITY)
    found = learner.query(
        kind(kind.Options()), count, priorities, among=numbers, repeats=False, asked=asked
    )
    return [
        Question(
            learner.unit,
            numbers[task.document],
            task.start,
            task.end,
            task.keys,
            task.fingerprint,
            "Picked at random." if strategy == "random" else "",
            learner.unit,
        )
        for task in found
    ]


def load_pool(db: Connection, numbers: Iterable[int]) -> tuple[list[Document], dict[str, int]]:
    """The notes as the learner should see them, and the number of each by its id."""
    schema = settings.load(db).schema
    found = {number: notes.load(db, number).without_drafts for number in dict.fromkeys(numbers)}
    return list(map(schema.restrict, found.values())), {d.id: n for n, d in found.items()}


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
            note = notes.load(db, number).without_drafts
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
