"""Using an upload: as notes, as a term list or as a model."""

from chartmark.core import ChartmarkError, LossReport
from chartmark.distant import TermOptions, read_terms
from chartmark.formats import ReadOptions
from chartmark.formats.note_tables.preview import Preview, preview
from chartmark.project.importing import Imported, Kind, import_notes
from chartmark.project.workbench.archives import MAX_MODEL_BYTES, unpack_model
from chartmark.project.workbench.bench import Workbench
from chartmark.project.workbench.knowledge import give_model, set_terms
from chartmark.project.workbench.transfers import Transfer
from chartmark.tabular import read_delimited


def take_notes(
    bench: Workbench, upload: Transfer, kind: Kind, reading: ReadOptions, *, correct: bool
) -> Imported:
    return import_notes(
        bench.store.path,
        upload.source,
        kind=kind,
        correct=correct,
        reading=reading,
        author=bench.author,
        progress=upload.report,
    )


def preview_notes(upload: Transfer, encoding: str) -> Preview | None:
    with upload.in_users_words():
        return preview(upload.source, ReadOptions(encoding=encoding))


def table_columns(upload: Transfer, encoding: str) -> list[str]:
    """The names of a table's columns. A plain list has none."""
    with upload.in_users_words(), upload.file.open("rb") as stream:
        columns = read_delimited(stream, upload.file.name, encoding).columns
    return [name for name in columns if name] if len(columns) > 1 else []


def take_terms(
    bench: Workbench, upload: Transfer, label: str, options: TermOptions, loss: LossReport
) -> int:
    return set_terms(bench.store, label, read_terms(upload.file, options, loss), bench.author)


def take_model(bench: Workbench, upload: Transfer) -> None:
    if upload.size > MAX_MODEL_BYTES:
        raise ChartmarkError(f"This model is over {MAX_MODEL_BYTES:,} bytes.")
    give_model(bench.store, unpack_model(upload.file.read_bytes(), bench.store.path), bench.author)
