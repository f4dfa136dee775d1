"""Where the rule to stop fires in simulation, and what was left to gain.

The rule's factor was fitted on training notes of the first group of corpora. Never tune it on the
second, which is there to show how it does on corpora that it has not met.
"""

import os
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import tee
from statistics import fmean

from benchmarks.corpora import CT_EBM, DDI, ITALIAN, NCBI, Dataset, path
from chartmark import Document, Experiment, infer_schema, read
from chartmark.simulation.replay import Simulation

HEADER = (
    "Corpus",
    "Task",
    "Full-data F1",
    "F1 at the stop",
    "Points short",
    "Words read",
    "Words needed",
)
SEEDS = 3
NEAR = 0.02
HELD_OUT = "BENCHMARK_HELD_OUT" in os.environ
"""Score the first group on a fifth of the training notes, as was done to choose the rule."""
E3C = Dataset("E3C", "e3c-it/train.iob", "e3c-it/test.iob", "it")
MEDICATION = ("Medication", "Dosage", "Administration", "Frequency")


def rows() -> Iterator[tuple[str, ...]]:
    yield _group("Used to fit the rule")
    yield from _fitted()
    yield _group("Not used to fit it")
    yield from _unseen()


def _fitted() -> Iterator[tuple[str, ...]]:
    for task, datasets in (
        ("entities", (NCBI, DDI, CT_EBM, ITALIAN)),
        ("relations", (DDI, CT_EBM)),
    ):
        for data in datasets:
            train, test = data.train, data.test
            if HELD_OUT:
                train, test = [d for n, d in enumerate(train) if n % 5], train[::5]
            yield _row(data.name, task, train, test, data.language)


def _unseen() -> Iterator[tuple[str, ...]]:
    yield _row(E3C.name, "entities", E3C.train, E3C.test, E3C.language)
    notes = list(read(path("maccrobat")))
    random.Random(0).shuffle(notes)
    for name, task, kept in (
        ("MACCROBAT, medication", "entities", map(_medication, notes)),
        ("MACCROBAT, all labels", "entities", (replace(note, relations=()) for note in notes)),
        ("MACCROBAT, `MODIFY`", "relations", map(_modifiers, notes)),
    ):
        cut = list(kept)
        yield _row(name, task, cut[50:], cut[:50], "en")


def _medication(note: Document) -> Document:
    entities = tuple(entity for entity in note.entities if entity.label in MEDICATION)
    return replace(note, entities=entities, relations=())


def _modifiers(note: Document) -> Document:
    # Most of the corpus's other relations order events in time, across the whole report.
    return replace(note, relations=tuple(r for r in note.relations if r.label == "MODIFY"))


def _group(title: str) -> tuple[str, ...]:
    return f"**{title}**", *[""] * (len(HEADER) - 1)


def _row(
    name: str, task: str, train: list[Document], test: list[Document], language: str
) -> tuple[str, ...]:
    experiment = Experiment(task, until=1.0, language=language)
    simulation = Simulation(train, test, infer_schema(train), experiment)
    full, stops, near = simulation.passive("fast"), [], []
    for seed in range(SEEDS):
        steps, again = tee(simulation.active("fast", "auto", seed))
        stops.append(next((step for step in steps if step.stop), full))
        near.append(next((step for step in again if step.f1 >= full.f1 - NEAR), full))
    return (
        name,
        task,
        f"{full.f1:.3f}",
        f"{fmean(step.f1 for step in stops):.3f}",
        _spread([100 * (full.f1 - step.f1) for step in stops], "{:.1f}"),
        _spread([step.words / full.words for step in stops], "{:.0%}"),
        f"{fmean(step.words / full.words for step in near):.0%}",
    )


def _spread(values: list[float], form: str) -> str:
    return f"{form} ({form} to {form})".format(fmean(values), min(values), max(values))
