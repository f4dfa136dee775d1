"""Running the project's model over its own notes, for tables to browse and download."""

import shutil
import threading
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from pydantic import Field

from chartmark.core import ChartmarkError
from chartmark.formats import WriteOptions
from chartmark.formats.writing import LEFT_BEHIND
from chartmark.models import save_pipeline
from chartmark.project.concept_lists import read_concepts
from chartmark.project.extracting import extract
from chartmark.project.workbench.archives import scratch
from chartmark.project.workbench.browsing import keep_training_rows
from chartmark.project.workbench.children import Child, Tell
from chartmark.project.workbench.downloads import current_model
from chartmark.project.workbench.sheets import Message
from chartmark.store import Store, tallies

ROWS, ARCHIVE, _CONCEPTS = "rows.parquet", "tables.zip", "concepts.csv"


class Run(Message):
    state: Literal["none", "running", "done", "failed"] = "none"
    step: str = ""
    done: int = 0
    total: int = 0
    """Notes."""
    model: int | None = None
    failed: int = 0
    """Notes left out because the model failed on them."""
    loss: dict[str, int] = Field(default_factory=dict)
    failure: str | None = None


class Results:
    """The latest run. Its files are kept beside the project until the next, or the server's end."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock, self._stack = store, threading.Lock(), ExitStack()
        self._folder = Path()
        self.run = Run()

    def start(self, table_format: str, concepts: Path | None) -> None:
        WriteOptions(
            table_format=table_format, concepts=read_concepts(concepts) if concepts else ()
        )
        with self._store.reading() as db:
            total = tallies.of_notes(db)["notes"]
        with self._lock:
            if self.run.state == "running":
                raise ChartmarkError("Tables are being made already. Wait for them, or stop that.")
            self.close()
            self._folder = self._stack.enter_context(scratch(self._store.path))
            if concepts:
                shutil.copyfile(concepts, self._folder / _CONCEPTS)
            child = Child(make_tables, self._store.path, self._folder, table_format)
            self.run = Run(state="running", step="Starting", total=total)
            watcher = threading.Thread(target=self._follow, args=(child,), daemon=True)
            self._stack.callback(watcher.join)
            self._stack.callback(child.kill)
            watcher.start()

    def _follow(self, child: Child) -> None:
        for message in child:
            self.run = self.run.model_copy(update=message)
        state = "failed" if child.failure else "done"
        self.run = self.run.model_copy(update={"state": state, "failure": child.failure})

    def file(self, name: str) -> Path:
        if self.run.state != "done":
            raise ChartmarkError("There are no tables yet. Make them first.")
        return self._folder / name

    def close(self) -> None:
        """Stop any run, and remove its files."""
        self._stack.close()
        self.run = Run()


def make_tables(tell: Tell, project: str, place: str, table_format: str) -> None:
    folder, told = Path(place), 0.0

    def progress(task: str, done: int, total: int | None) -> None:
        nonlocal told
        if time.monotonic() > told + 0.2:
            told = time.monotonic()
            tell({"step": task, "done": done})

    model, tables = folder / "model", folder / "tables"
    with Store(Path(project)) as store:
        number, pipeline = current_model(store)
        save_pipeline(pipeline, model)
        listed = read_concepts(folder / _CONCEPTS) if (folder / _CONCEPTS).exists() else ()
        # Parquet is for browsing. A second format only lays out the same predictions again.
        for kind in dict.fromkeys(("parquet", table_format)):
            writing = WriteOptions(table_format=kind, concepts=listed)
            result = extract(
                model, project, tables, to="tables", writing=writing, update=True, progress=progress
            )
            if kind == "parquet":
                keep_training_rows(store, tables / "heads.parquet", folder / ROWS)
    with zipfile.ZipFile(folder / ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in (*tables.glob(f"*.{table_format}"), *filter(None, [result.failures])):
            archive.write(path, path.name)
    shutil.rmtree(tables)
    loss = dict(result.loss.counts.most_common())
    loss.pop(LEFT_BEHIND, None)  # Only the Parquet files of the first pass.
    tell({"model": number, "total": result.documents, "failed": result.failed, "loss": loss})
