"""Every strategy with `fast`, by words read, scored on held-out training documents."""

import random
from collections.abc import Iterator, Sequence

from benchmarks.corpora import CT_EBM, DDI, ITALIAN, NCBI, Dataset, words
from chartmark import STRATEGIES, Document, Experiment, infer_schema
from chartmark.simulation.replay import Simulation
from chartmark.simulation.steps import Step, by_run
from chartmark.simulation.summary import areas

HEADER = ("Corpus", "Task", *(f"`{name}`" for name in STRATEGIES))

TASKS = (
    (DDI, "relations"),
    (CT_EBM, "relations"),
    (NCBI, "entities"),
    (DDI, "entities"),
    (ITALIAN, "entities"),
)
SEEDS, POOL_WORDS, READ = 3, 70_000, 0.25


def held_out(data: Dataset, most: int = POOL_WORDS) -> tuple[list[Document], list[Document]]:
    """A pool of about `most` words at most, and a quarter of the training notes to score on."""
    notes = random.Random(0).sample(data.train, len(data.train))
    pool, scored = notes[len(notes) // 4 :], notes[: len(notes) // 4]
    return pool[: len(pool) * most // words(pool)], scored


def simulation(data: Dataset, task: str) -> Simulation:
    plan = Experiment(
        task,
        strategies=list(STRATEGIES),
        until=1.0,
        language=data.language,
        settings={"passes": 8},
    )
    return Simulation(*held_out(data), infer_schema(data.train), plan)


def curves(made: Simulation, names: Sequence[str]) -> Iterator[Step]:
    """Each run goes on until it has read the same share of the pool."""
    for name in names:
        for seed in range(SEEDS):
            for step in made.active("fast", name, seed):
                yield step
                if step.tar >= READ:
                    break


def row(data: Dataset, task: str) -> tuple[str, ...]:
    found = areas(by_run(curves(simulation(data, task), list(STRATEGIES))), "words", "auto")
    cells = (
        f"{area.mean:.3f}" if area.gain is None else f"{area.gain:+.3f} ± {area.margin:.3f}"
        for area in found.values()
    )
    return data.name, task, *cells


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*each) for each in TASKS)
