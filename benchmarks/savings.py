"""The labels that `auto` needs to reach 95% of the full-data F1, against random order."""

from collections.abc import Iterable, Iterator
from itertools import islice

from benchmarks.corpora import CT_EBM, DDI, ITALIAN, NCBI
from chartmark import Experiment, infer_schema
from chartmark.simulation.replay import Simulation
from chartmark.simulation.steps import Step
from chartmark.simulation.summary import summarise

HEADER = ("Corpus", "Task", "Counted in", "Full-data F1", "Random", "`auto`", "Ratio")
SEEDS = 3


def rows() -> Iterator[tuple[str, ...]]:
    for task, measure, datasets in (
        ("relations", "examples", (DDI, CT_EBM)),
        ("entities", "words", (NCBI, DDI, CT_EBM, ITALIAN)),
    ):
        for data in datasets:
            experiment = Experiment(task, until=1.0, language=data.language)
            simulation = Simulation(data.train, data.test, infer_schema(data.train), experiment)
            steps = [passive := simulation.passive("fast")]
            for strategy in ("random", "auto"):
                for seed in range(SEEDS):
                    steps += _until(simulation.active("fast", strategy, seed), 0.96 * passive.f1)
            random, auto = (row.needs[measure][95] for row in summarise(steps))
            amounts = (f"{need.amount:,.0f}" for need in (random, auto))
            unit = "words" if measure == "words" else "pairs"
            ratio = f"{auto.amount / random.amount:.2f}"
            yield data.name, task, unit, f"{passive.f1:.3f}", *amounts, ratio


def _until(steps: Iterable[Step], goal: float) -> Iterator[Step]:
    """A run up to one step past the goal. What follows cannot change when it was reached."""
    steps = iter(steps)
    for step in steps:
        yield step
        if step.f1 >= goal:
            yield from islice(steps, 1)
            return
