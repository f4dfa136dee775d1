"""Long work that a user starts, follows and may stop."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Generic, Literal, TypeVar

from pydantic import Field

from chartmark.core import ChartmarkError
from chartmark.project.workbench.children import Child
from chartmark.project.workbench.page_messages import without_options
from chartmark.project.workbench.sheets import Message


class Standing(Message):
    state: Literal["none", "running", "done", "failed"] = "none"
    step: str = ""
    done: int = 0
    loss: dict[str, int] = Field(default_factory=dict)
    failure: str | None = None


R = TypeVar("R", bound=Standing)


class Runner(Generic[R]):
    """One child process at a time. What it tells updates the fields of `run`."""

    def __init__(self, idle: R) -> None:
        self._lock, self._stack = threading.RLock(), ExitStack()
        self.run = self._idle = idle

    @contextmanager
    def _starting(self, refusal: str) -> Iterator[None]:
        with self._lock:
            if self.run.state == "running":
                raise ChartmarkError(refusal)
            self.close()
            yield

    def _follow(self, child: Child, run: R) -> None:
        self.run = run.model_copy(update={"state": "running", "step": "Starting"})
        watcher = threading.Thread(target=self._watch, args=(child,), daemon=True)
        self._stack.callback(watcher.join)
        self._stack.callback(child.kill)
        watcher.start()

    def _watch(self, child: Child) -> None:
        for message in child:
            self.run = self.run.model_copy(update=message)
        try:
            self._tidy()
        finally:
            state = "failed" if child.failure else "done"
            failure = child.failure and without_options(child.failure)
            self.run = self.run.model_copy(update={"state": state, "failure": failure})

    def _tidy(self) -> None:
        """Called when the child has ended, however it did."""

    def close(self) -> None:
        """Stop any run, and remove its files."""
        with self._lock:
            self._stack.close()
            self.run = self._idle
