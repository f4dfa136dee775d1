"""Running a job in this process or in a pool of them, with the same result."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import chain, islice
from typing import Final

from chartmark.core import ChartmarkError
from chartmark.core.collector import collect_rarely
from chartmark.extraction.annotating import Batch, Job, Outcome, annotate
from chartmark.models import Pipeline

_WORTH_A_POOL: Final = 12
"""Batches. Fewer are done before new processes would have loaded the model."""


def every_core() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # The largest pool that Windows allows.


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
    threads = max(1, every_core() // workers)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_up, (threads,))
    try:
        for batch in batches:
            waiting.append(pool.submit(_annotate, job, batch))
            if len(waiting) > 3 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise ChartmarkError(
            "A worker process died. Run the same command to go on, with fewer --workers "
            "if memory is short."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _set_up(threads: int) -> None:
    """Keep to a share of the cores, leave Ctrl-C to the parent, and end with it even if killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = str(threads)  # torch reads it, and would take every core.
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@cache
def _loaded(job: Job) -> Pipeline:
    return job.load(job.model)


def _annotate(job: Job, batch: Batch) -> list[Outcome]:
    return annotate(_loaded(job), job, batch)
