"""Running the project's model over its own notes, for tables to browse and download."""

import shutil
import zipfile
from functools import reduce
from pathlib import Path
from typing import Any

from chartmark.api.extract import extract
from chartmark.core import ChartmarkError
from chartmark.core.messages import Message
from chartmark.distant.concepts import read_concepts
from chartmark.formats import WriteOptions
from chartmark.formats.common.overwriting import LEFT_BEHIND, REMOVED
from chartmark.project.current_model import basis, write_current
from chartmark.runtime.jobs import Job, JobContext, JobRun
from chartmark.store import Connection, Store, history, notes, tallies
from chartmark.workbench.page_messages import loss_on_page

ROWS, ARCHIVE = "rows.parquet", "tables.zip"
_NOT_SEARCHED = ("model", "copied_from")


class TablesRun(JobRun):
    total: int = 0
    """Notes."""
    model: int | None = None
    """The number of the live model, if that was used."""
    final: str | None = None
    """When the final model was trained, if that was used."""
    failed: int = 0
    """Notes left out because the model failed on them."""
    stale: bool = False
    """Whether the notes, the confirmed work, the labels or the model have changed since."""
    _made_from: object = None


def start_tables(
    job: Job[TablesRun], store: Store, table_format: str, concepts: Path | None
) -> TablesRun:
    WriteOptions(table_format=table_format, concepts=read_concepts(concepts) if concepts else ())
    with store.reading() as db:
        run = TablesRun(total=tallies.of_notes(db)["notes"])
        run._made_from = _made_from(db)
    return job.start(run, concepts, table_format=table_format, total=run.total)


def tables_run(job: Job[TablesRun], store: Store) -> TablesRun:
    run = job.run
    with store.reading() as db:
        stale = run.state == "done" and _made_from(db) != run._made_from
    return run.model_copy(update={"stale": stale})


def tables_file(job: Job[TablesRun], name: str) -> Path:
    if job.run.state != "done":
        raise ChartmarkError("There are no tables yet. Make them first.")
    return job.folder / name


def _made_from(db: Connection) -> object:
    return basis(db)._replace(sample={}), history.last_lesson(db)


def make_tables(job: JobContext, table_format: str, total: int) -> None:
    def progress(task: str, done: int, _: int | None) -> None:
        job.progress(task, done, total)

    project, folder = job.project, job.folder
    model, tables = folder / "model", folder / "tables"
    with Store(project) as store:
        used = write_current(store, model)
        job.tell({"final" if used.kind == "final" else "model": used.name})
        listed = read_concepts(job.file) if job.file else ()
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
    job.tell({"total": result.documents, "failed": result.failed, "loss": loss})


class RowPage(Message):
    total: int
    """Rows that match."""
    rows: list[dict[str, Any]]


def keep_training_rows(store: Store, table: Path, dest: Path) -> None:
    """Copy the table without held-out notes: seeing predictions on those would unblind them."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with store.reading() as db:
        shown = pa.array(notes.ids(db, "train"), pa.string())
    with pq.ParquetFile(table) as file, pq.ParquetWriter(dest, file.schema_arrow) as writer:
        for batch in file.iter_batches():
            writer.write_batch(batch.filter(pc.is_in(batch["note"], shown)))


def row_page(table: Path, query: str, unsure_first: bool, offset: int, limit: int) -> RowPage:
    """The rows in which every word of the query is in some cell of text or in the date."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(table) as file:
        kept, total = file.schema_arrow.empty_table(), 0
        searched = [
            column.name
            for column in file.schema_arrow
            if (pa.types.is_string(column.type) or pa.types.is_date(column.type))
            and column.name not in _NOT_SEARCHED
        ]
        for batch in file.iter_batches(20_000):
            rows = pa.Table.from_batches([batch])
            for word in query.split():
                cells = (
                    pc.match_substring(rows[name].cast(pa.string()), word, ignore_case=True)
                    for name in searched
                )
                rows = rows.filter(reduce(pc.or_kleene, cells))
            total, kept = total + len(rows), pa.concat_tables([kept, rows])
            if unsure_first:
                kept = kept.sort_by("confidence")
            kept = kept.slice(0, offset + limit)
    return RowPage(total=total, rows=kept.slice(offset).to_pylist())
