"""The batch strategies on random arrays, beside modAL and baal."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy.special import logsumexp, softmax

from benchmarks.corpora import timed
from chartmark.strategies.bald import batch_bald
from chartmark.strategies.base import entropy
from chartmark.strategies.batch_lc import ranked_batch

HEADER = ("Job", "System", "Seconds", "Speed against the peer", "Result")


def ranked() -> Iterator[tuple[str, ...]]:
    from modAL import batch

    rng = np.random.default_rng(0)
    pool, labelled, doubt = (
        rng.normal(size=(25_000, 64)),
        rng.normal(size=(2780, 64)),
        rng.random(25_000),
    )
    learner = SimpleNamespace(on_transformed=False, X_training=labelled)
    (theirs, _), slow = timed(
        partial(batch.ranked_batch, learner, pool, doubt, 200, "euclidean", 1)
    )
    ours, quick = timed(partial(ranked_batch, pool, labelled, doubt, 200), 2)
    job, same = "200 of 25,000; 2,780 labelled; 64 dimensions", (ours == theirs.ravel()).sum()
    yield job, "modAL", f"{slow:.0f}", "1x", ""
    yield job, "`batch-lc`", f"{quick:.2f}", f"{slow / quick:.0f}x", f"{same} picks the same"


def joint_information(samples: np.ndarray, picks: np.ndarray) -> float:
    """ln K less the entropy left about the sample, over the same 100,000 draws for any picks."""
    passes, rng = len(samples), np.random.default_rng(0)
    truth, logs = np.arange(100_000) % passes, np.zeros((100_000, passes))
    for chances in samples[:, picks].swapaxes(0, 1):
        labels = (chances.cumsum(axis=1)[truth, :-1] < rng.random((len(truth), 1))).sum(axis=1)
        logs += np.log(chances.T)[labels]
    return np.log(passes) - entropy(np.exp(logs - logsumexp(logs, 1, keepdims=True))).mean()


def bald() -> Iterator[tuple[str, ...]]:
    from baal.active.heuristics import BatchBALD

    rng = np.random.default_rng(0)
    # Samples differ a little, as a trained model's do, so that 50 picks do not tell everything.
    samples = softmax(rng.normal(0, 2, (5000, 5)) + rng.normal(0, 0.4, (20, 5000, 5)), axis=2)
    # baal makes this many draws for each of the 20 passes.
    runs = {
        "baal, 500 draws a pass": lambda: BatchBALD(50, 500)(samples.transpose(1, 2, 0))[:50],
        "baal, 500 draws in all": lambda: BatchBALD(50, 25)(samples.transpose(1, 2, 0))[:50],
        "`batch-bald`, 500 draws in all": partial(batch_bald, samples, 50, rng),
    }
    found = {name: timed(run) for name, run in runs.items()}
    peer = found["baal, 500 draws in all"][1]
    for name, (picks, seconds) in found.items():
        told = f"{joint_information(samples, picks):.3f} nats"
        yield (
            "50 of 5,000; 5 classes; 20 passes",
            name,
            f"{seconds:.2f}",
            f"{peer / seconds:.3g}x",
            told,
        )
    tracemalloc.start()
    _, seconds = timed(partial(batch_bald, samples, 700, rng))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "700 of the same", "`batch-bald`", f"{seconds:.2f}", "", f"{peak / 1e6:.0f} MB at most"


def rows() -> Iterator[tuple[str, ...]]:
    yield from ranked()
    yield from bald()
