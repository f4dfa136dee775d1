"""Asking the learner what to annotate next, from a sample of the project's notes."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from chartmark.active.learner import Learner
from chartmark.active.steps import Unit
from chartmark.core import Document
from chartmark.models import Pipeline
from chartmark.store import Connection, notes, settings
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question
from chartmark.strategies import STRATEGIES

PRIORITY = 4.0
"""How much more a doubt about a label with priority counts."""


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
    found = {number: notes.load(db, number).confirmed for number in dict.fromkeys(numbers)}
    return list(map(schema.restrict, found.values())), {d.id: n for n, d in found.items()}
