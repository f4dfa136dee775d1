"""Routes for the dashboard."""

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.background import BackgroundTask

from chartmark.api.status import Status, read_status
from chartmark.core.messages import Message
from chartmark.formats import FORMATS
from chartmark.server.routes import Bench, Files
from chartmark.workbench.learn.rounds import Rounds, read_rounds
from chartmark.workbench.page_messages import loss_on_page
from chartmark.workbench.transfer.downloads import corpus_file, model_file

router = APIRouter(tags=["dashboard"])


class Training(Message):
    state: str
    """`starting`, `training`, `idle` or `stopped`."""
    failure: str | None
    """Why training last stopped, if it has since the server started."""
    model: int | None
    """The number of the model that makes suggestions now."""
    erasures: int
    """Rises when notes are taken out of the project, so that a page can stop showing them."""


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
    return read_status(bench.store)


@router.get("/rounds")
def get_rounds(bench: Bench) -> Rounds:
    """The work on training notes round by round, with scores on the validation notes."""
    return read_rounds(bench.store)


@router.get("/training")
async def get_training(bench: Bench) -> Training:
    """What the background training is doing."""
    process, suggester = bench.training, bench.suggester
    return Training(
        state=process.state,
        failure=process.failure,
        model=suggester.model,
        erasures=suggester.erasures,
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
