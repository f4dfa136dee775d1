"""Using an upload: as notes, as a term list or as a model."""

from chartmark.api.import_notes import Imported, Kind, import_notes
from chartmark.core import LossReport
from chartmark.distant import TermOptions, read_terms
from chartmark.formats import ReadOptions
from chartmark.project.current_model import give_model
from chartmark.project.model_archives import uploaded_pipeline
from chartmark.project.term_lists import set_terms
from chartmark.tabular import read_delimited
from chartmark.workbench.transfer.files import Transfer
from chartmark.workbench.transfer.preview import Preview, preview
from chartmark.workbench.workbench import Workbench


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
    give_model(bench.store, uploaded_pipeline(upload.file, bench.store.path), bench.author)
