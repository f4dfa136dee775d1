"""Routes for the history, the study report and erasure."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from chartmark.api.erase import Erased, erase
from chartmark.api.history import history, write_history
from chartmark.api.report import render
from chartmark.core.messages import Message
from chartmark.server.routes import Bench, Files
from chartmark.server.routes.dashboard import Download
from chartmark.workbench.review.history import History, history_page

router = APIRouter(tags=["record"])

Filter = Annotated[str, Query(max_length=1000)]


class HistoryFormat(Message):
    format: Literal["csv", "jsonl"] = "csv"


class Erasure(Message):
    patient: str | None = None
    note: str | None = None
    keep: tuple[str, ...] = ()
    """Ids that would go `also`, but are somebody else's."""
    dry_run: bool = False
    """Only say what would go."""


@router.get("/history")
def get_history(
    bench: Bench,
    author: Filter = "",
    action: Filter = "",
    note: Filter = "",
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> History:
    """The events before one, perhaps only those of an author, an action or a note."""
    return history_page(bench.store, author, action, note, before, limit)


@router.post("/exports/history")
def export_history(bench: Bench, files: Files, wanted: HistoryFormat) -> Download:
    """Prepare the whole history, with the detail of every edit, for download."""
    project = bench.store.path
    with files.making() as transfer:
        path = transfer.folder / f"{project.stem}-history.{wanted.format}"
        write_history(history(project), path)
        transfer.files.append(path)
    return Download(id=transfer.id, name=path.name)


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def get_report(bench: Bench) -> Response:
    """The study report as one HTML file, with the scores that were last made."""
    name = quote(f"{bench.store.path.stem}-report.html", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}"}
    return Response(render(bench.store), headers=headers, media_type="text/html")


@router.post("/erasures")
def erase_notes(bench: Bench, wanted: Erasure) -> Erased:
    """Remove a patient's notes, or one note, for good, with the models that may hold them."""
    result = erase(bench.store.path, **wanted.model_dump(), author=bench.author)
    if not wanted.dry_run:
        bench.after_erasure()
    return result
