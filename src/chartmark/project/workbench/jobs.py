"""Scoring, sorting test notes and finding mistakes, each in a process of its own."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chartmark.formats import WriteOptions
from chartmark.project.assessing import assess
from chartmark.project.checking import mistakes
from chartmark.project.concept_lists import read_concepts
from chartmark.project.sampling import sample
from chartmark.project.workbench.children import Child, Reporter, Tell, spare_cores
from chartmark.project.workbench.runs import Runner, Standing
from chartmark.runtime.temporary import private_folder, sweep
from chartmark.store import Store


class JobRun(Standing):
    total: int | None = None
    seconds_left: float | None = None


class Job(Runner[JobRun]):
    """What it works out is stored in the project, so the run itself only tells how it is going."""

    def __init__(self, project: Path, function: Callable[..., None]) -> None:
        super().__init__(JobRun())
        self._project, self._function = project, function

    def start(self, author: str, file: Path | None = None, **options: object) -> JobRun:
        """The options go through a private folder: other users can read a command line."""
        with self._starting("That is being done already. Wait for it to finish."):
            folder = self._stack.enter_context(private_folder(self._project))
            (folder / "options").write_text(json.dumps({"author": author, **options}), "ascii")
            if file:
                shutil.copyfile(file, folder / "file.csv")
            self._follow(
                Child(self._function, self._project, folder, threads=spare_cores()), JobRun()
            )
            return self.run

    def _tidy(self) -> None:
        sweep(self._project)


def _options(folder: str) -> Any:
    return json.loads(Path(folder, "options").read_bytes())


def score(tell: Tell, project: str, folder: str) -> None:
    listed = Path(folder, "file.csv")
    writing = WriteOptions(concepts=read_concepts(listed) if listed.exists() else ())
    with Store(Path(project)) as store:
        assess(store, **_options(folder), writing=writing, progress=Reporter(tell))


def stratify(tell: Tell, project: str, folder: str) -> None:
    sample(project, **_options(folder), progress=Reporter(tell))


def find_mistakes(tell: Tell, project: str, folder: str) -> None:
    mistakes(project, **_options(folder), progress=Reporter(tell))
