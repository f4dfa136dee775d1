"""The published comparisons of relation models, on a part of MACCROBAT that a laptop can finish."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import chartmark
from benchmarks.corpora import path
from benchmarks.ours import MINI, linker, named
from chartmark import Document
from chartmark.metrics import evaluate

HEADER = ("Options", "`transformer`", "`fast`", "`fast`, 150 notes")

KEPT = {
    frozenset(labels): relation
    for relation, *labels in (
        ("MODIFY", "Dosage", "Medication"),
        ("MODIFY", "Severity", "Sign_symptom"),
        ("OVERLAP", "Date", "Sign_symptom"),
    )
}
"""Each pair of labels has one relation, as the binary setting needs. The last crosses sentences."""
TRAINING_NOTES, TEST_NOTES = 40, 50
USUAL = {"encoder": MINI, "input": "markers", "epochs": 3, "batch": 8, "length": 80, "holdout": 0}
RUNS = (
    ({},),
    *(({"scheme": scheme},) for scheme in (1, 2, 4)),
    *(({"labelling": labelling},) for labelling in ("binary", "per-type")),
    *(({"distance": distance},) for distance in (0, 2, 4)),
    *(({"distance": distance, "distance_specific": True},) for distance in (1, 2)),
    ({"encoder": "distilbert/distilroberta-base"},),
    ({"input": "masked"},),
    ({"input": "packed", "epochs": 6},),
)


@cache
def notes() -> list[Document]:
    found = []
    for note in chartmark.read(path("maccrobat")):
        entities = tuple(e for e in note.entities if any(e.label in labels for labels in KEPT))
        relations = tuple(
            replace(r, label="-".join(sorted(labels)))
            for r in note.relations
            if KEPT.get(labels := frozenset((r.head.label, r.tail.label))) == r.label
        )
        found.append(Document(note.id, note.text, entities, relations).confirmed())
    random.Random(0).shuffle(found)
    return found


def f1(model: str, count: int, options: dict[str, object]) -> str:
    test, train = notes()[:TEST_NOTES], notes()[TEST_NOTES:][:count]
    system = linker("en", model, **{"distance": 1, **options}).fit(train)
    return f"{evaluate(test, system.predict(test)).relations.micro.f1:.3f}"


def row(options: dict[str, object]) -> tuple[str, ...]:
    shared = options.keys() <= {"labelling", "distance", "distance_specific"}
    linear = (f1("fast", count, options) if shared else "" for count in (TRAINING_NOTES, 150))
    return named(options), f1("transformer", TRAINING_NOTES, USUAL | options), *linear


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*run) for run in RUNS)
