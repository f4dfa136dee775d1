"""Pools of worker processes, and the cores that each may use."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from chartmark.core.collector import collect_rarely
from chartmark.core.errors import ChartmarkError


def every_core() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # The largest pool that Windows allows.


def own_cores() -> int:
    """The threads that this process may keep busy."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else every_core()


@contextmanager
def worker_pool(workers: int, *start: Any) -> Iterator[ProcessPoolExecutor]:
    """If the caller fails or is interrupted, the workers end at once, whatever they are doing.

    `start` is a function and its arguments, which each worker calls once.
    """
    context, threads = multiprocessing.get_context("spawn"), max(1, every_core() // workers)
    listening, alive = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _set_up, (threads, listening, start))
    try:
        yield pool
        pool.shutdown()
    except BrokenProcessPool:
        raise ChartmarkError(
            "A worker process died. Run the same command to go on, with fewer --workers "
            "if memory is short."
        ) from None
    finally:
        alive.close()
        pool.shutdown(cancel_futures=True)
        listening.close()


def _set_up(
    threads: int,
    parent: "multiprocessing.connection.Connection[None, None]",
    start: tuple[Any, ...],
) -> None:
    """Keep to a share of the cores, leave Ctrl-C to the parent, and end when it lets go or dies."""

    def watch() -> None:
        try:
            parent.poll(None)
        finally:
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = str(threads)  # torch reads it, and would take every core.
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    if start:
        start[0](*start[1:])
