"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, the count finished, and the total where it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""


_current: ContextVar[tuple[Progress, str]] = ContextVar("progress", default=(silent, ""))


@contextmanager
def stage(task: str, progress: Progress | None = None) -> Iterator[None]:
    """Name the work that `advance` reports on. Without `progress`, it is part of the outer one."""
    if progress is None:
        progress, outer = _current.get()
        task = f"{outer}, {task}" if outer else task
    progress(task, 0, None)
    token = _current.set((progress, task))
    try:
        yield
    finally:
        _current.reset(token)


def advance(done: int, total: int) -> None:
    """Tell whoever watches the current stage how far it is."""
    progress, task = _current.get()
    progress(task, done, total)
