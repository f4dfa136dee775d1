"""Running the project's model over its own notes, for tables to browse and download."""

import shutil
import zipfile
from pathlib import Path

from chartmark.core import ChartmarkError
from chartmark.formats import WriteOptions
from chartmark.formats.overwriting import LEFT_BEHIND, REMOVED
from chartmark.project.concept_lists import read_concepts
from chartmark.project.extracting import extract
from chartmark.project.workbench.browsing import keep_training_rows
from chartmark.project.workbench.children import Child, Reporter, Tell, spare_cores
from chartmark.project.workbench.current_model import basis
from chartmark.project.workbench.model_files import write_current
from chartmark.project.workbench.page_messages import loss_on_page
from chartmark.project.workbench.runs import Runner, Standing
from chartmark.runtime.temporary import private_folder, sweep
from chartmark.store import Connection, Store, history, tallies

ROWS, ARCHIVE, _CONCEPTS = "rows.parquet", "tables.zip", "concepts.csv"


class Run(Standing):
    total: int = 0
    """Notes."""
    model: int | None = None
    """The number of the live model, if that was used."""
    final: str | None = None
    """When the final model was trained, if that was used."""
    seconds_left: float | None = None
    failed: int = 0
    """Notes left out because the model failed on them."""
    stale: bool = False
    """Whether the notes, the confirmed work, the labels or the model have changed since."""


class Results(Runner[Run]):
    """The latest run. Its files are kept beside the project until the next, or the server's end."""

    def __init__(self, store: Store) -> None:
        super().__init__(Run())
        self._store, self._folder = store, Path()
        self._basis: object = None

    def start(self, table_format: str, concepts: Path | None) -> None:
        WriteOptions(
            table_format=table_format, concepts=read_concepts(concepts) if concepts else ()
        )
        with self._store.reading() as db:
            total, made_from = tallies.of_notes(db)["notes"], _made_from(db)
        with self._starting("Tables are being made already. Wait for them, or stop that."):
            self._basis = made_from
            self._folder = self._stack.enter_context(private_folder(self._store.path))
            if concepts:
                shutil.copyfile(concepts, self._folder / _CONCEPTS)
            arguments = self._store.path, self._folder, table_format, total
            self._follow(Child(make_tables, *arguments, threads=spare_cores()), Run(total=total))

    def standing(self) -> Run:
        run = self.run
        with self._store.reading() as db:
            return run.model_copy(
                update={"stale": run.state == "done" and _made_from(db) != self._basis}
            )

    def _tidy(self) -> None:
        sweep(self._store.path)

    def file(self, name: str) -> Path:
        if self.run.state != "done":
            raise ChartmarkError("There are no tables yet. Make them first.")
        return self._folder / name


def _made_from(db: Connection) -> object:
    return basis(db)._replace(sample={}), history.last_lesson(db)


def make_tables(tell: Tell, project: str, place: str, table_format: str, notes: str) -> None:
    folder, report = Path(place), Reporter(tell)

    def progress(task: str, done: int, total: int | None) -> None:
        report(task, done, int(notes))

    model, tables = folder / "model", folder / "tables"
    with Store(Path(project)) as store:
        used = write_current(store, model)
        tell({"final" if used.kind == "final" else "model": used.name})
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
    shutil.rmtree(model)
    loss = loss_on_page(result.loss.counts)
    for first_pass in (LEFT_BEHIND, REMOVED):  # Only its Parquet files.
        loss.pop(first_pass, None)
    tell({"total": result.documents, "failed": result.failed, "loss": loss})
