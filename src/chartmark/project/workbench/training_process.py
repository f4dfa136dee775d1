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

from chartmark.core.errors import safe_message
from chartmark.project.workbench.archives import sweep

_POLL_SECONDS = 0.1


class TrainingProcess:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._process: subprocess.Popen[str] | None = None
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
        cause, code = "", f"from {__name__} import main; main()"
        with subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", code, str(self._project), str(os.getpid())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the server, which then ends this.
        ) as self._process:
            for line in map(str.strip, self._process.stdout or ()):
                if line == "idle":
                    self._death = None
                if line in ("training", "idle"):
                    self.state = line
                else:
                    cause = line
        status = self._process.returncode
        return cause or f"its process was ended (status {status}), perhaps for lack of memory."


def _leave_with(server: int) -> None:
    # Waiting on a pipe would be neater, but on Windows a blocked read stalls later imports.
    with suppress(psutil.Error):
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(2 * _POLL_SECONDS)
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


def main() -> None:
    """The trainer's process. Its arguments are the project and the server's process id."""
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))
    threading.Thread(target=_leave_with, args=(int(sys.argv[2]),), daemon=True).start()
    try:
        _train(Path(sys.argv[1]))
    except Exception as error:
        with suppress(OSError):
            print(safe_message(error), flush=True)
        os._exit(1)
