"""The trainer's own process, and the thread that restarts it.

Training never competes with the server for Python's lock, and a crash costs no work.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from chartmark.core import ChartmarkError

_POLL_SECONDS = 0.1


class TrainingProcess:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._process: subprocess.Popen[str] | None = None
        self.state = "stopped"
        """`starting`, `training`, `idle` or `stopped`."""
        self.failure: str | None = None
        """Why it last died, if it has."""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        while self._thread.is_alive():
            if self._process:
                self._process.kill()
            self._thread.join(0.1)

    def _supervise(self) -> None:
        pause = 2.0
        while not self._stopping.is_set():
            self.state, started = "starting", time.monotonic()
            cause = self._run()
            self.state = "stopped"
            if not self._stopping.is_set():
                self.failure = f"Training stopped at {time.strftime('%H:%M')}: {cause}"
            pause = 2.0 if time.monotonic() - started > 120 else min(2 * pause, 300)
            self._stopping.wait(pause)

    def _run(self) -> str:
        cause = ""
        with subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(self._project)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the server, which then ends this.
        ) as self._process:
            for line in self._process.stdout or ():
                if line.strip() in ("training", "idle"):
                    self.state = line.strip()
                else:
                    cause = line.strip()
        status = self._process.returncode
        return cause or f"its process was ended (status {status}), perhaps for lack of memory."


def _leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns when the server's end of the pipe closes.
    os._exit(0)


def _train(project: Path) -> None:
    from chartmark.project.workbench.trainer import Trainer
    from chartmark.store import Store

    with Store(project) as store:
        trainer = Trainer(store)
        while True:
            if trainer.due():
                print("training", flush=True)
                trainer.step()
                print("idle", flush=True)
            else:
                time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        _train(Path(sys.argv[1]))
    except Exception as error:
        # Another library's message could quote a note, so only its kind is passed on.
        known = isinstance(error, ChartmarkError | OSError)
        print(error if known else f"an unexpected {type(error).__name__}.", flush=True)
        os._exit(1)
