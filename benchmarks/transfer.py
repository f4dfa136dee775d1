"""Whether a corpus that `fast` selected trains a transformer as well as a random one does."""

from collections.abc import Iterator
from statistics import fmean

from benchmarks.corpora import DDI, NCBI, Dataset
from benchmarks.ours import MINI, linker, tagger
from benchmarks.strategies import held_out
from chartmark import Document, Experiment, infer_schema
from chartmark.metrics import evaluate
from chartmark.simulation.oracle import Oracle
from chartmark.simulation.replay import Simulation

HEADER = ("Corpus", "Task", "Words read", "Random", "`auto`")

RUNS = ((NCBI, "entities", 10_000), (DDI, "relations", 20_000))
SEEDS = 2


def selected(made: Simulation, strategy: str, seed: int, budget: int) -> list[Document]:
    """The passages that the strategy asks for until this many words are read."""
    oracle, left = Oracle(made.gold.documents, made.given), budget
    texts = {note.id: note.text for note in made.gold.documents}
    for entry in made.entries("fast", strategy, seed):
        for task in oracle.tasks(entry.picks):
            if (left := left - len(texts[task.document][task.start : task.end].split())) < 0:
                return [note for note in oracle.known.values() if note.reviewed]
            oracle.answer([task])
    raise ValueError("The pool is smaller than the budget.")


def row(data: Dataset, task: str, budget: int) -> tuple[str, ...]:
    pool, scored = held_out(data, 10**6)
    plan = Experiment(task, unit="passage", until=1.0, language=data.language)
    made = Simulation(pool, scored, infer_schema(data.train), plan)

    def f1(strategy: str, seed: int) -> float:
        # Without `linear`, so that `fast` has no part in the answer.
        options = {"encoder": MINI, "linear": False, "epochs": 8, "holdout": 0}
        system = (linker if made.given else tagger)(data.language, "transformer", **options)
        system.fit(selected(made, strategy, seed, budget))
        return getattr(evaluate(scored, system.predict(scored)), task).micro.f1

    each = ([f1(strategy, seed) for seed in range(SEEDS)] for strategy in ("random", "auto"))
    cells = (f"{fmean(own):.3f} ({min(own):.3f} to {max(own):.3f})" for own in each)
    return data.name, task, f"{budget:,}", *cells


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*run) for run in RUNS)
