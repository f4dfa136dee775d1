"""Running a job in this process or in a pool of them, with the same result."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import Final

from chartmark.extraction.batches import Batch, Extraction, Outcome, annotate, isolated
from chartmark.models import Pipeline
from chartmark.runtime.workers import WorkerDiedError, worker_pool

_WORTH_A_POOL: Final = 12
"""Batches. Fewer are done before new processes would have loaded the model."""


def run_locally(
    pipeline: Pipeline, job: Extraction, batches: Iterator[Batch], workers: int
) -> Generator[list[Outcome], None, None]:
    """The outcomes of each batch, holding only a few batches at a time."""
    first = list(islice(batches, _WORTH_A_POOL if workers > 1 else 0))
    if len(first) < _WORTH_A_POOL:
        yield from (annotate(pipeline, job, batch) for batch in chain(first, batches))
    else:
        yield from _in_pool(job, chain(first, batches), workers)


def _in_pool(job: Extraction, batches: Iterator[Batch], workers: int) -> Iterator[list[Outcome]]:
    while unfinished := (yield from _until_a_death(job, batches, workers)):
        yield from (isolated(partial(_in_new_worker, job), batch) for batch in unfinished)


def _until_a_death(
    job: Extraction, batches: Iterator[Batch], workers: int
) -> Generator[list[Outcome], None, deque[Batch]]:
    """If a worker dies, ends the others to free their memory and returns the batches under way."""
    unfinished: deque[Batch] = deque()
    waiting: deque[Future[list[Outcome]]] = deque()

    def finished(leaving: int) -> Iterator[list[Outcome]]:
        while len(waiting) > leaving:
            yield waiting.popleft().result()
            unfinished.popleft()

    # This process is busy reading and writing, so making it one of the workers gains nothing.
    with suppress(WorkerDiedError), worker_pool(workers) as pool:
        for batch in batches:
            unfinished.append(batch)
            waiting.append(pool.submit(_annotate, job, batch))
            yield from finished(3 * workers)
        yield from finished(0)
    return unfinished


def _in_new_worker(job: Extraction, batch: Batch) -> list[Outcome] | None:
    with worker_pool(1) as pool:
        # A death with no note in hand is not a note's fault, and ends the run.
        pool.submit(_annotate, job, []).result()
        with suppress(WorkerDiedError):
            return pool.submit(_annotate, job, batch).result()
    return None


@cache
def _loaded(job: Extraction) -> Pipeline:
    return job.load(job.model)


def _annotate(job: Extraction, batch: Batch) -> list[Outcome]:
    return annotate(_loaded(job), job, batch)
