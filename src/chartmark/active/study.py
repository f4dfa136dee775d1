"""Running a grid of models, strategies and seeds, in parallel and through a journal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Final, NamedTuple

import psutil
from threadpoolctl import threadpool_limits

from chartmark.active import provenance
from chartmark.active.experiment import Experiment
from chartmark.active.journal import Journal
from chartmark.active.per_type import combined
from chartmark.active.simulation import Simulation
from chartmark.active.steps import PASSIVE, Step
from chartmark.core import Document, LossReport, Progress, Schema
from chartmark.core.cores import every_core, own_cores
from chartmark.core.schema_file import schema_to_record
from chartmark.core.workers import worker_pool

_WORTH_A_POOL: Final = 10_000_000
"""Characters of training text times steps. Less is done before new processes would have started."""
_WORKER_BYTES: Final = 3 << 30
"""What a worker that trains a small transformer needs."""


class Run(NamedTuple):
    relation: str | None
    """The one label that it learns, in the per-type setting."""
    model: str
    strategy: str
    seed: int


@dataclass(frozen=True)
class Study:
    train: Sequence[Document]
    tests: Sequence[Sequence[Document]]
    schema: Schema
    experiment: Experiment
    validation: Sequence[Document] = ()

    @cached_property
    def whole(self) -> Simulation:
        (test, *further), experiment = self.tests, self.experiment
        return Simulation(
            self.train, test, self.schema, experiment, further=further, validation=self.validation
        )

    @cached_property
    def simulations(self) -> dict[str | None, Simulation]:
        """One, or in the per-type setting one for each relation that training notes have."""
        if not self.experiment.per_type:
            return {None: self.whole}
        seen = {link.label for note in self.whole.gold.documents for link in note.relations}
        return {x: self.whole.only(x) for x in self.schema.relation_labels if x in seen}

    @property
    def loss(self) -> LossReport:
        loss = LossReport(self.whole.loss.counts.copy())
        for label in self.schema.relation_labels if self.experiment.per_type else ():
            if label not in self.simulations:
                loss.add(f"relation {label} neither learned nor scored: no training note has it")
        return loss

    @cached_property
    def manifest(self) -> dict[str, Any]:
        sources = {"train": self.train, "validation": self.validation}
        sources |= {f"test{n}" if n > 1 else "test": t for n, t in enumerate(self.tests, 1)}
        data = {
            name: {"notes": len(notes), "sha256": provenance.data_digest(notes)}
            for name, notes in sources.items()
            if notes
        }
        made = {"versions": provenance.versions(), "data": data}
        return (
            made | provenance.options(self.experiment) | {"schema": schema_to_record(self.schema)}
        )

    def runs(self) -> dict[Run, str]:
        """Each run with its key in the journal, which a wider or longer grid leaves the same."""
        plan, manifest, found = self.experiment, self.manifest, {}
        grid = ("models", "strategies", "seeds", "seed", "until", "settings", "passive")
        shared = [manifest[part] for part in ("versions", "data", "schema")]
        shared.append({name: value for name, value in asdict(plan).items() if name not in grid})
        seeds = range(plan.seed, plan.seed + plan.seeds)
        arms = [(plan.seed, PASSIVE)] * plan.passive + [*product(seeds, plan.strategies)]
        for model, (seed, strategy), relation in product(plan.models, arms, self.simulations):
            own = dict(manifest["options"][model])
            own["strategies"] = own["strategies"].get(strategy)
            run = Run(relation, model, strategy, seed)
            found[run] = provenance.digest([*shared, own, run])
        return found

    def run(self, journal: Journal, workers: int | None, progress: Progress) -> list[Step]:
        """Every step of every run. With None, as many workers as pay and fit in memory."""
        runs, each = self.runs(), self.whole.steps_per_run
        sizes = {key: 1 if run.strategy == PASSIVE else each for run, key in runs.items()}

        def report() -> dict[str, int]:
            counts = journal.counts()
            done = {key: min(size, counts.get(key, 0)) for key, size in sizes.items()}
            progress("Simulating", sum(done.values()), sum(sizes.values()))
            return done

        done = report()
        left = {run: key for run, key in runs.items() if done[key] < sizes[key]}
        workers = min(workers or self._useful_workers(sum(sizes.values())), len(left))
        if workers > 1:
            # A copy, which has none of the cached corpora.
            with worker_pool(workers, _adopt, replace(self)) as pool:
                going = {pool.submit(_work, run, key, journal) for run, key in left.items()}
                while going:
                    finished, going = wait(going, 0.5, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    report()
        else:
            for run, key in left.items():
                for _ in self.steps(run, key, journal):
                    report()
        return [
            replace(entry.step, relation=run.relation)
            for run, key in runs.items()
            for entry in journal.entries(key)[: sizes[key]]
        ]

    def steps(self, run: Run, key: str, journal: Journal) -> Iterator[Step]:
        """Do what the journal lacks of one run."""
        simulation, earlier = self.simulations[run.relation], journal.entries(key)
        for entry in simulation.entries(
            run.model, run.strategy, run.seed, earlier, journal.trail(key)
        ):
            journal.add(key, entry)
            yield entry.step

    def _useful_workers(self, steps: int) -> int:
        light = set(self.experiment.models) <= {"fast", "dictionary"}
        if light and steps * sum(len(note.text) for note in self.train) < _WORTH_A_POOL:
            return 1
        return max(1, min(every_core(), psutil.virtual_memory().available // _WORKER_BYTES))


def overall(steps: Sequence[Step]) -> list[Step]:
    """The steps, with those of the per-type setting joined over the relations."""
    if not any(step.relation for step in steps):
        return list(steps)
    runs: Mapping[object, dict[str | None, list[Step]]] = defaultdict(dict)
    for step in steps:
        runs[step.model, step.strategy, step.seed].setdefault(step.relation, []).append(step)
    return [step for parts in runs.values() for step in combined(list(parts.values()))]


_adopted: list[Study] = []
"""In a worker, the study that it works on."""


def _adopt(study: Study) -> None:
    _adopted.append(study)


def _work(run: Run, key: str, journal: Journal) -> None:
    with threadpool_limits(own_cores()):
        for _ in _adopted[0].steps(run, key, journal):
            pass
