"""Running a job in this process or in a pool of them, with the same result."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from functools import cache
from itertools import chain, islice
from typing import Final

from chartmark.core.processes import worker_pool
from chartmark.extraction.annotating import Batch, Job, Outcome, annotate
from chartmark.models import Pipeline

_WORTH_A_POOL: Final = 12
"""Batches. Fewer are done before new processes would have loaded the model."""


def run_locally(
    pipeline: Pipeline, job: Job, batches: Iterator[Batch], workers: int
) -> Generator[list[Outcome], None, None]:
    """The outcomes of each batch, holding only a few batches at a time."""
    first = list(islice(batches, _WORTH_A_POOL if workers > 1 else 0))
    if len(first) < _WORTH_A_POOL:
        yield from (annotate(pipeline, job, batch) for batch in chain(first, batches))
    else:
        yield from _in_pool(job, chain(first, batches), workers)


def _in_pool(job: Job, batches: Iterator[Batch], workers: int) -> Iterator[list[Outcome]]:
    waiting: deque[Future[list[Outcome]]] = deque()
    with worker_pool(workers) as pool:
        for batch in batches:
            waiting.append(pool.submit(_annotate, job, batch))
            if len(waiting) > 3 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@cache
def _loaded(job: Job) -> Pipeline:
    return job.load(job.model)


def _annotate(job: Job, batch: Batch) -> list[Outcome]:
    return annotate(_loaded(job), job, batch)
