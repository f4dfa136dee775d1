"""A pool of worker processes, any of which may die at any moment.

`ProcessPoolExecutor` waits for ever if a worker dies halfway through a reply, because all share
one pipe. Here each has its own, whose end tells of its death.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Final, TypeVar

from chartmark.core.errors import ChartmarkError
from chartmark.runtime.process import collect_rarely, every_core

_SPAWN: Final = multiprocessing.get_context("spawn")
T = TypeVar("T")


class WorkerDiedError(ChartmarkError):
    """The process that was given a call ended before it had answered."""


class _Worker:
    def __init__(self, threads: int, parent: Connection) -> None:
        self._pipe, far_end = _SPAWN.Pipe()
        with far_end:
            self._process = _SPAWN.Process(target=_serve, args=(far_end, threads, parent))
            self._process.start()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        request = pickle.dumps((function, arguments))
        try:
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise WorkerDiedError(
                "A worker process died. Run the same command to go on, with fewer --workers "
                "if memory is short."
            ) from None
        result: T
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return result

    def dismiss(self) -> None:
        self._pipe.close()

    def wait(self) -> None:
        self._process.join()


class WorkerPool:
    """Starts workers as calls need them. A thread here waits on each."""

    def __init__(self, workers: int, start: tuple[Any, ...]) -> None:
        self._start, self._cores = start, max(1, every_core() // workers)
        self._listening, self._alive = _SPAWN.Pipe(duplex=False)
        self._threads, self._own = ThreadPoolExecutor(workers), threading.local()
        self._workers: list[_Worker] = []

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._threads.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        worker: _Worker | None = getattr(self._own, "worker", None)
        if worker is None:
            worker = _Worker(self._cores, self._listening)
            self._workers.append(worker)
            if self._start:
                worker.call(*self._start)
            self._own.worker = worker
        return worker.call(function, *arguments)

    def finish(self) -> None:
        """Wait for the calls, then for the workers."""
        self._threads.shutdown()
        for worker in self._workers:
            worker.dismiss()
        for worker in self._workers:
            worker.wait()

    def abandon(self) -> None:
        """End the workers, whatever they are doing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._alive.close()
        self.finish()
        self._listening.close()


@contextmanager
def worker_pool(workers: int, *start: Any) -> Iterator[WorkerPool]:
    """If the caller fails or is interrupted, the workers end at once.

    `start` is a function and its arguments, which each worker calls once.
    """
    pool = WorkerPool(workers, start)
    try:
        yield pool
        pool.finish()
    finally:
        pool.abandon()


def _serve(pipe: Connection, threads: int, parent: Connection) -> None:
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
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_reply(pipe.recv_bytes()))


def _reply(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return pickle.dumps((None, error))
