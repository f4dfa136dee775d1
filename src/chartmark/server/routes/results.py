"""Routes for making, browsing and downloading the project's tables."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse

from chartmark.project.workbench import browsing, searching
from chartmark.project.workbench.results import ARCHIVE, ROWS, Results, Run
from chartmark.project.workbench.searching import Place, Queued
from chartmark.project.workbench.sheets import Message
from chartmark.server.routes import Bench, Files

router = APIRouter(prefix="/results", tags=["results"])


async def _results(request: Request) -> Results:
    results: Results = request.app.state.results
    return results


Latest = Annotated[Results, Depends(_results)]


class Order(Message):
    table_format: str = "xlsx"
    concepts: str | None = None
    """An upload that holds a concept list."""


@router.post("")
def start_run(results: Latest, files: Files, order: Order) -> Run:
    """Run the final model, or else the live one, over every note. Confirmed work overrides it."""
    if order.concepts is None:
        results.start(order.table_format, None)
    else:
        with files.using(order.concepts) as upload:
            results.start(order.table_format, upload.file)
    return results.run


@router.get("")
def get_run(results: Latest) -> Run:
    """How the latest run stands, and whether its tables are out of date."""
    return results.standing()


@router.delete("")
def stop_run(results: Latest) -> None:
    """Stop the run, and remove its tables."""
    results.close()


@router.get("/rows")
def get_rows(
    results: Latest,
    q: Annotated[str, Query(max_length=200)] = "",
    unsure_first: bool = False,
    offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> browsing.Page:
    """Rows of the `heads` table, for training notes only."""
    return browsing.page(results.file(ROWS), q, unsure_first, offset, limit)


@router.get("/download", response_class=FileResponse)
def download_tables(bench: Bench, results: Latest) -> FileResponse:
    """Every table, for every note, as a zip."""
    return FileResponse(results.file(ARCHIVE), filename=f"{bench.store.path.stem}-{ARCHIVE}")


@router.post("/wrong")
def send_back(bench: Bench, place: Place) -> Queued:
    """Put the passage of a wrong row at the front of the queue, unless it is confirmed."""
    return searching.request(bench.store, [place], "You marked its row as wrong.")
