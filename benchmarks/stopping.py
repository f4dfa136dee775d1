"""Where the rule to stop fires in simulation, and what was left to gain."""

import os
from collections.abc import Iterator
from statistics import fmean

from benchmarks.corpora import CT_EBM, DDI, ITALIAN, NCBI
from chartmark import Experiment, infer_schema
from chartmark.simulation.replay import Simulation

HEADER = ("Corpus", "Task", "Full-data F1", "F1 at the stop", "Points short", "Words read")
SEEDS = 3
HELD_OUT = "BENCHMARK_HELD_OUT" in os.environ
"""Score on a fifth of the training notes, as was done to choose the rule."""


def rows() -> Iterator[tuple[str, ...]]:
    for task, datasets in (
        ("entities", (NCBI, DDI, CT_EBM, ITALIAN)),
        ("relations", (DDI, CT_EBM)),
    ):
        for data in datasets:
            train, test = data.train, data.test
            if HELD_OUT:
                train, test = [d for n, d in enumerate(train) if n % 5], train[::5]
            experiment = Experiment(task, until=1.0, language=data.language)
            simulation = Simulation(train, test, infer_schema(data.train), experiment)
            full, stops = simulation.passive("fast"), []
            for seed in range(SEEDS):
                steps = simulation.active("fast", "auto", seed)
                stops.append(next((step for step in steps if step.stop), full))
            yield (
                data.name,
                task,
                f"{full.f1:.3f}",
                f"{fmean(step.f1 for step in stops):.3f}",
                _spread([100 * (full.f1 - step.f1) for step in stops], "{:.1f}"),
                _spread([step.words / full.words for step in stops], "{:.0%}"),
            )


def _spread(values: list[float], form: str) -> str:
    return f"{form} ({form} to {form})".format(fmean(values), min(values), max(values))
