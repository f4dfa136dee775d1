"""Relation accuracy of the `transformer` on given entities."""

from collections.abc import Iterator
from functools import partial

from benchmarks.corpora import CT_EBM, DDI, Dataset, timed
from benchmarks.ours import MINI, MULTILINGUAL, linker, named
from chartmark.metrics import evaluate

HEADER = ("Corpus", "Encoder", "Options", "F1", "Training, min", "Predicting, s")

RUNS = (
    (DDI, MINI, {}),
    (DDI, MINI, {"input": "masked", "linear": True, "mentions": "hidden", "epochs": 3}),
    (DDI, "sentence-transformers/all-MiniLM-L12-v2", {"epochs": 7}),
    (CT_EBM, MULTILINGUAL, {}),
)


def row(data: Dataset, encoder: str, options: dict[str, object]) -> tuple[str, ...]:
    system = linker(data.language, encoder=encoder, **options)
    _, training = timed(partial(system.fit, data.train))
    found, seconds = timed(partial(system.predict, data.test))
    f1 = evaluate(data.test, found).relations.micro.f1
    times = (f"{training / 60:.0f}", f"{seconds:.0f}")
    return data.name, encoder.rpartition("/")[2], named(options), f"{f1:.3f}", *times


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*run) for run in RUNS)
