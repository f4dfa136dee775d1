"""Background jobs. Each has a process of its own, which yields to the server and ends with it."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import psutil
from pydantic import Field

from chartmark.core import ChartmarkError
from chartmark.core.errors import safe_message
from chartmark.core.messages import Message
from chartmark.runtime.process import collect_rarely
from chartmark.runtime.temporary import private_folder, sweep

Tell = Callable[[dict[str, Any]], None]
_OPTIONS, _FILE = "options", "file.csv"


class Child:
    """Runs `function(tell, *arguments)`. Iterating gives what it tells, until it ends."""

    def __init__(
        self, function: Callable[..., None], *arguments: object, threads: str = "1"
    ) -> None:
        code = f"from {__name__} import main; main()"
        call = [function.__module__, function.__name__, os.getpid(), *arguments]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", code, *map(str, call)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the server, which then ends this.
        )
        self.failure: str | None = None
        """Why it ended, unless it finished its work."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with self._process as process:
            for line in process.stdout or ():
                with suppress(ValueError):  # A line cut short by the process's death.
                    message = json.loads(line)
                    self.failure = message.pop("failure", None)
                    yield message
        if status := process.returncode:
            ended = f"its process was ended (status {status}), perhaps for lack of memory."
            self.failure = self.failure or ended

    def kill(self) -> None:
        self._process.kill()


def _spare_cores() -> str:
    """The threads for heavy work: every core but one, unless the user has set a number."""
    cores = psutil.cpu_count(logical=False) or 1
    return os.environ.get("OMP_NUM_THREADS") or str(max(1, cores - 1))


class Reporter:
    """A `Progress` that tells of each new step, and then a few times a second."""

    def __init__(self, tell: Tell, clock: Callable[[], float] = time.monotonic) -> None:
        self._tell, self._clock = tell, clock
        self._step: object = None
        self._told, self._began, self._first, self._done = 0.0, 0.0, 0, 0

    def __call__(self, task: str, done: int, total: int | None) -> None:
        now = self._clock()
        new = (task, total) != self._step or done < self._done
        self._done = done
        if new:
            self._step, self._began, self._first = (task, total), now, done
        if new or now > self._told + 0.2:
            self._told, spent, gained = now, now - self._began, done - self._first
            # The first seconds say little about the pace.
            left = (
                round(spent / gained * (total - done)) if total and gained and spent > 5 else None
            )
            self._tell({"step": task, "done": done, "total": total, "seconds_left": left})


def _tell(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def _leave_with(server: int) -> None:
    # Waiting on a pipe would be neater, but on Windows a blocked read stalls later imports.
    with suppress(psutil.Error):
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(0)


def main() -> None:
    collect_rarely()
    module, name, server, *arguments = sys.argv[1:]
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))
    threading.Thread(target=_leave_with, args=(int(server),), daemon=True).start()
    try:
        getattr(import_module(module), name)(_tell, *arguments)
    except Exception as error:
        with suppress(OSError):
            _tell({"failure": safe_message(error)})
        os._exit(1)


class JobRun(Message):
    state: Literal["none", "running", "done", "failed"] = "none"
    step: str = ""
    done: int = 0
    total: int | None = None
    seconds_left: float | None = None
    """In this step."""
    loss: dict[str, int] = Field(default_factory=dict)
    failure: str | None = None


R = TypeVar("R", bound=JobRun)


class JobContext(NamedTuple):
    """What a job's function is given before its options."""

    project: Path
    folder: Path
    file: Path | None
    tell: Tell
    progress: Reporter


@dataclass
class Job(Generic[R]):
    """Runs `function(context, **options)`, once at a time. What that tells updates `run`."""

    project: Path
    function: Callable[..., None]
    idle: R
    refusal: str = "That is being done already. Wait for it to finish."
    reword: Callable[[str], str] = str
    """Applied to the reason for a failure."""
    tidy: Callable[[], None] = lambda: None
    """Called when the process has ended, however it did."""
    keeps_files: bool = False
    """Whether a finished run's private folder stays, until the job is started again or closed."""

    def __post_init__(self) -> None:
        self._lock, self._process, self._files = threading.RLock(), ExitStack(), ExitStack()
        self.run, self.folder = self.idle, Path()

    def start(self, run: R | None = None, file: Path | None = None, **options: object) -> R:
        """The options go through the private folder: other users can read a command line."""
        with self._lock:
            if self.run.state == "running":
                raise ChartmarkError(self.refusal)
            self.close()
            self.folder = self._files.enter_context(private_folder(self.project))
            (self.folder / _OPTIONS).write_text(json.dumps(options), "ascii")
            if file:
                shutil.copyfile(file, self.folder / _FILE)
            call = self.function.__module__, self.function.__name__, self.project, self.folder
            child = Child(_perform, *call, threads=_spare_cores())
            self.run = (run or self.idle).model_copy(
                update={"state": "running", "step": "Starting"}
            )
            watcher = threading.Thread(target=self._watch, args=(child,), daemon=True)
            self._process.callback(watcher.join)
            self._process.callback(child.kill)
            watcher.start()
            return self.run

    def _watch(self, child: Child) -> None:
        for message in child:
            self.run = self.run.model_copy(update=message)
        try:
            if child.failure or not self.keeps_files:
                self._files.close()
            sweep(self.project)
            self.tidy()
        finally:
            state = "failed" if child.failure else "done"
            failure = child.failure and self.reword(child.failure)
            self.run = self.run.model_copy(update={"state": state, "failure": failure})

    def close(self) -> None:
        """Stop any run, and remove its files."""
        with self._lock:
            self._process.close()
            self._files.close()
            self.run = self.idle


def _perform(tell: Tell, module: str, name: str, project: str, place: str) -> None:
    folder = Path(place)
    file = folder / _FILE if (folder / _FILE).exists() else None
    context = JobContext(Path(project), folder, file, tell, Reporter(tell))
    getattr(import_module(module), name)(context, **json.loads((folder / _OPTIONS).read_bytes()))
