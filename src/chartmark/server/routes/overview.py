"""Routes for the dashboard."""

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.background import BackgroundTask

from chartmark.formats import FORMATS
from chartmark.project.status import Status, read_status
from chartmark.project.workbench.downloads import corpus_file, model_file
from chartmark.project.workbench.page_messages import loss_on_page
from chartmark.project.workbench.sheets import Message
from chartmark.server.routes import Bench, Files
from chartmark.store import notes, rounds

router = APIRouter(tags=["dashboard"])

_ROUND_ROWS = 10


class Training(Message):
    state: str
    """`starting`, `training`, `idle` or `stopped`."""
    failure: str | None
    """Why training last stopped, if it has since the server started."""
    model: int | None
    """The number of the model that makes suggestions now."""
    erasures: int
    """Rises when notes are taken out of the project, so that a page can stop showing them."""


class Rounds(Message):
    rows: list[rounds.Totals]
    """Oldest first. Neighbouring rounds share a row once there are more than ten."""
    minutes: int = rounds.MINUTES
    """The active time, or the pause, that ends a round."""
    validation_words: int
    """Words confirmed in validation notes."""
    next_to_validate: str | None
    """The id of a validation note that is not finished."""


class CorpusFormat(Message):
    format: str = "jsonl"


class Download(Message):
    id: str
    """For `GET /api/exports/{id}`."""
    name: str
    notes: int | None = None
    loss: dict[str, int] = Field(default_factory=dict)
    """What the format could not keep: counts by reason."""


@router.get("/status")
def get_status(bench: Bench) -> Status:
    """Counts of the work done, and model versions."""
    with bench.store.reading() as db:
        return read_status(db)


@router.get("/rounds")
def get_rounds(bench: Bench) -> Rounds:
    """The work on training notes round by round, with scores on the validation notes."""
    with bench.store.reading() as db:
        return Rounds(
            rows=rounds.totals(db, _ROUND_ROWS),
            validation_words=notes.confirmed_words(db, "validation"),
            next_to_validate=next(
                (row["id"] for row in notes.in_lot_order(db, "validation")), None
            ),
        )


@router.get("/training")
async def get_training(bench: Bench) -> Training:
    """What the background training is doing."""
    process, adviser = bench.training, bench.adviser
    return Training(
        state=process.state, failure=process.failure, model=adviser.model, erasures=adviser.erasures
    )


@router.get("/formats")
async def list_formats() -> list[str]:
    """The formats that the corpus can be exported in."""
    return [name for name in FORMATS if FORMATS[name].holds.writable]


@router.post("/exports/corpus")
def export_corpus(bench: Bench, files: Files, wanted: CorpusFormat) -> Download:
    """Prepare the notes and the work on them for download. Suggestions are never included."""
    with files.making() as transfer:
        path, written = corpus_file(bench.store.path, wanted.format, transfer.folder)
        transfer.files.append(path)
    loss = loss_on_page(written.loss.counts)
    return Download(id=transfer.id, name=path.name, notes=written.documents, loss=loss)


@router.post("/exports/model")
def export_model(bench: Bench, files: Files) -> Download:
    """Prepare the final model, or else the live one, as a zip of a folder for `extract`."""
    with files.making() as transfer:
        transfer.files.append(model_file(bench.store, transfer.folder))
    return Download(id=transfer.id, name=transfer.file.name)


@router.get("/exports/{id}", response_class=FileResponse)
def download(files: Files, id: str) -> FileResponse:
    """A prepared file. It is removed once sent."""
    path = files.get(id).file
    return FileResponse(
        path,
        media_type="application/octet-stream",
        filename=path.name,
        background=BackgroundTask(files.remove, id),
    )


@router.delete("/exports/{id}")
def remove_export(files: Files, id: str) -> None:
    """Remove a prepared file that is not wanted."""
    files.remove(id)
