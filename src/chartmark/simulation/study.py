"""Running a grid of models, strategies and seeds, in parallel and through a journal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Final, NamedTuple

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from chartmark.core import Document, LossReport, Progress, Schema
from chartmark.core.schema_file import schema_to_record
from chartmark.metrics import Counts, RelationScores
from chartmark.metrics.scores import score_labels
from chartmark.runtime.process import every_core, own_cores
from chartmark.runtime.workers import worker_pool
from chartmark.simulation import provenance
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.journal import StepJournal
from chartmark.simulation.replay import Simulation
from chartmark.simulation.steps import PASSIVE, LayerScores, Step, score_columns

_WORTH_A_POOL: Final = 10_000_000
"""Characters of training text times steps. Less is done before new processes would have started."""
_WORKER_BYTES: Final = 3 << 30
"""What a worker that trains a small transformer needs."""


class StudyRun(NamedTuple):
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

    def runs(self) -> dict[StudyRun, str]:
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
            run = StudyRun(relation, model, strategy, seed)
            found[run] = provenance.digest([*shared, own, run])
        return found

    def run(self, journal: StepJournal, workers: int | None, progress: Progress) -> list[Step]:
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

    def steps(self, run: StudyRun, key: str, journal: StepJournal) -> Iterator[Step]:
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


def _work(run: StudyRun, key: str, journal: StepJournal) -> None:
    with threadpool_limits(own_cores()):
        for _ in _adopted[0].steps(run, key, journal):
            pass


def combined(runs: Sequence[Sequence[Step]]) -> Iterator[Step]:
    """Work and time add up, and rates are weighted by the size of each pool.

    A relation whose pool ran out keeps its last model.
    """
    for place in range(max(map(len, runs))):
        parts = [run[min(place, len(run) - 1)] for run in runs]
        pools = [part.examples / part.share for part in parts]
        share, tar, car = np.average([(p.share, p.tar, p.car) for p in parts], 0, pools).tolist()
        tests = tuple(_pooled(parts, source) for source in range(len(parts[0].tests)))
        names = dict.fromkeys(key for part in parts for key in part.learned)
        scores: dict[str, Any] = score_columns(tests[0])
        yield replace(
            max(parts, key=lambda part: part.step),
            relation=None,
            examples=sum(part.examples for part in parts),
            words=sum(part.words for part in parts),
            seconds=sum(run[place].seconds for run in runs if place < len(run)),
            share=share,
            tar=tar,
            car=car,
            tests=tests,
            counts=(),
            learned={key: all(p.learned.get(key, True) for p in parts) for key in names},
            **scores,
        )


def _pooled(parts: Sequence[Step], source: int) -> LayerScores:
    counts: dict[str, Counts] = {str(p.relation): p.counts[source] for p in parts}
    found = score_labels([{label: own for label, own in counts.items() if any(own)}])
    # Each model only detects its own relation, so detection is the micro score.
    scores = RelationScores(found.micro, found.macro, found.weighted, found.labels, found.micro)
    return {"relations": scores}
