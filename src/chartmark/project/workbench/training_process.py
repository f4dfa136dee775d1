"""The trainer's own process, and the thread that restarts it.

Training never competes with the server for Python's lock, and a crash costs no work.
"""

import threading
import time
from pathlib import Path

from chartmark.project.workbench.children import Child, Tell
from chartmark.runtime.temporary import sweep

_POLL_SECONDS = 0.1
_YIELD_SECONDS = 0.2
"""A confirmation is followed at once by drawing the next passage, which needs the cores more."""


class TrainingProcess:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._process: Child | None = None
        self.state = "stopped"
        """`starting`, `training`, `idle` or `stopped`."""
        self.load_failure: str | None = None
        self._death: str | None = None

    @property
    def failure(self) -> str | None:
        """Why suggestions are not improving. None again once a new trainer has caught up."""
        return self._death or self.load_failure

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        while self._thread.is_alive():
            if self._process:
                self._process.kill()
            self._thread.join(0.1)

    def _supervise(self) -> None:
        pause = 0.5
        while not self._stopping.is_set():
            self.state, started = "starting", time.monotonic()
            try:
                cause = self._run()
                sweep(self._project)
            except OSError as error:
                cause = str(error)
            if not self._stopping.is_set():
                self._death = f"Training stopped at {time.strftime('%H:%M')}: {cause}"
            self.state = "stopped"
            pause = 1.0 if time.monotonic() - started > 120 else min(2 * pause, 300)
            self._stopping.wait(pause)

    def _run(self) -> str:
        self._process = Child(train_forever, self._project)
        for message in self._process:
            self.state = message.get("state", self.state)
            if self.state == "idle":
                self._death = None
        return self._process.failure or "its process ended."


def train_forever(tell: Tell, project: str) -> None:
    from chartmark.project.workbench.trainer import Trainer
    from chartmark.store import Store

    with Store(Path(project)) as store:
        trainer, rested = Trainer(store), False
        while True:
            if trainer.due():
                tell({"state": "training"})
                time.sleep(_YIELD_SECONDS * rested)
                trainer.step()
                tell({"state": "idle"})
                rested = False
            else:
                rested = True
                trainer.validator.score()
                time.sleep(_POLL_SECONDS)
