"""Routes for a project's labels, settings and notes."""

from typing import Any

from fastapi import APIRouter

from chartmark.api.import_notes import Kind
from chartmark.api.undo_import import LastImport, last_import, undo_import
from chartmark.core import LossReport
from chartmark.core.messages import Message
from chartmark.core.schema_file import TEMPLATES, load_schema, schema_to_record
from chartmark.distant import TermOptions
from chartmark.formats import ReadOptions
from chartmark.project.configuration import (
    ProjectView,
    SchemaChange,
    SettingsChange,
    Usage,
    change_labels,
    change_settings,
    label_usage,
    view_project,
)
from chartmark.project.current_model import remove_given_model
from chartmark.project.term_lists import set_terms
from chartmark.server.routes import Bench, Files
from chartmark.workbench.page_messages import loss_on_page
from chartmark.workbench.transfer import uploads
from chartmark.workbench.transfer.preview import Preview

router = APIRouter(tags=["set-up"])


class Uploaded(Message):
    upload: str
    """The id from `POST /api/uploads`. After a failure, the upload stays for another try."""


class NotesUpload(Uploaded):
    kind: Kind = "annotations"
    correct: bool = False
    """Take this upload's patients and dates for known notes. Otherwise those get status 409."""
    encoding: str = "utf-8"
    text_column: str | None = None
    """Without a name, each column of a table is an obvious one. "none" goes without it."""
    id_column: str | None = None
    patient_column: str | None = None
    date_column: str | None = None
    line_column: str | None = None
    date_order: str | None = None


class ImportResult(Message):
    added: int
    present: int
    """Notes that the project had already."""
    corrected: int
    annotated: int
    suggested: int
    splits: dict[str, int]
    new_labels: list[str]
    loss: dict[str, int]
    """What could not be kept: counts by reason."""


class TermsUpload(Uploaded):
    label: str
    column: str | None = None
    """Without a name, each column is an obvious one. "none" goes without synonyms or codes."""
    synonyms: str | None = None
    code: str | None = None
    separator: str | None = None
    encoding: str = "utf-8"


class TermsResult(Message):
    terms: int
    loss: dict[str, int]


@router.get("/project")
def get_project(bench: Bench) -> ProjectView:
    """The labels and settings."""
    return view_project(bench.store)


@router.patch("/project")
def patch_project(bench: Bench, choices: SettingsChange) -> ProjectView:
    """Change the settings that are given."""
    change_settings(bench.store, choices, bench.author)
    return view_project(bench.store)


@router.get("/templates")
def list_templates() -> dict[str, dict[str, Any]]:
    """Ready-made schemas by name."""
    return {name: schema_to_record(load_schema(name)) for name in TEMPLATES}


@router.put("/schema")
def put_schema(bench: Bench, change: SchemaChange) -> ProjectView:
    """Add, rename, merge, retire or restore labels. A stale revision gets status 409."""
    change_labels(bench.store, change, bench.author)
    return view_project(bench.store)


@router.get("/schema/usage")
def get_usage(bench: Bench) -> Usage:
    """How much work each label has."""
    return label_usage(bench.store)


@router.post("/import")
def import_upload(bench: Bench, files: Files, wanted: NotesUpload) -> ImportResult:
    """Add an upload's notes. `GET /api/uploads/{id}` gives the progress meanwhile."""
    reading = ReadOptions(**wanted.model_dump(exclude={"upload", "kind", "correct"}))
    with files.using(wanted.upload) as upload:
        result = uploads.take_notes(bench, upload, wanted.kind, reading, correct=wanted.correct)
    fields = {name: getattr(result, name) for name in ImportResult.model_fields}
    return ImportResult.model_validate(fields | {"loss": loss_on_page(result.loss.counts)})


@router.get("/import")
def get_last_import(bench: Bench) -> LastImport | None:
    """The latest import that has not been undone."""
    return last_import(bench.store)


@router.delete("/import")
def undo_last_import(bench: Bench, number: int | None = None) -> LastImport:
    """Take out what the latest import brought, unless somebody has worked on it."""
    undone = undo_import(bench.store.path, number=number, author=bench.author)
    bench.after_erasure()
    return undone


@router.get("/uploads/{id}/preview")
def preview_upload(files: Files, id: str, encoding: str = "utf-8") -> Preview | None:
    """The columns and first rows of an upload's table of notes, if it has one."""
    return uploads.preview_notes(files.get(id), encoding)


@router.get("/uploads/{id}/columns")
def list_columns(files: Files, id: str, encoding: str = "utf-8") -> list[str]:
    """The column names of an uploaded table. A plain list has none."""
    return uploads.table_columns(files.get(id), encoding)


@router.post("/terms")
def put_terms(bench: Bench, files: Files, wanted: TermsUpload) -> TermsResult:
    """Make an upload the term list of an entity label, in place of any it had."""
    options, loss = TermOptions(**wanted.model_dump(exclude={"upload", "label"})), LossReport()
    with files.using(wanted.upload) as upload:
        count = uploads.take_terms(bench, upload, wanted.label, options, loss)
    return TermsResult(terms=count, loss=loss_on_page(loss.counts))


@router.delete("/terms")
def remove_terms(bench: Bench, label: str) -> None:
    """Remove the term list of an entity label."""
    set_terms(bench.store, label, (), bench.author)


@router.post("/model")
def put_model(bench: Bench, files: Files, wanted: Uploaded) -> ProjectView:
    """Suggest with an uploaded zip of a model folder until the project's own does as well."""
    with files.using(wanted.upload) as upload:
        uploads.take_model(bench, upload)
    return view_project(bench.store)


@router.delete("/model")
def remove_model(bench: Bench) -> None:
    """Remove the model that the project was given."""
    remove_given_model(bench.store, bench.author)
