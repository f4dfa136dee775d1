"""Routes for making, browsing and downloading the project's tables."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from chartmark.core.messages import Message
from chartmark.server.routes import Background, Bench, Files
from chartmark.workbench.annotate.search import Place, Queued, request_passages
from chartmark.workbench.transfer.results import (
    ARCHIVE,
    ROWS,
    RowPage,
    TablesRun,
    row_page,
    start_tables,
    tables_file,
    tables_run,
)

router = APIRouter(prefix="/results", tags=["results"])


class Order(Message):
    table_format: str = "xlsx"
    concepts: str | None = None
    """An upload that holds a concept list."""


@router.post("")
def start_run(bench: Bench, jobs: Background, files: Files, order: Order) -> TablesRun:
    """Run the final model, or else the live one, over every note. Confirmed work overrides it."""
    if order.concepts is None:
        return start_tables(jobs.tables, bench.store, order.table_format, None)
    with files.using(order.concepts) as upload:
        return start_tables(jobs.tables, bench.store, order.table_format, upload.file)


@router.get("")
def get_run(bench: Bench, jobs: Background) -> TablesRun:
    """How the latest run stands, and whether its tables are out of date."""
    return tables_run(jobs.tables, bench.store)


@router.delete("")
def stop_run(jobs: Background) -> None:
    """Stop the run, and remove its tables."""
    jobs.tables.close()


@router.get("/rows")
def get_rows(
    jobs: Background,
    q: Annotated[str, Query(max_length=200)] = "",
    unsure_first: bool = False,
    offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> RowPage:
    """Rows of the `heads` table, for training notes only."""
    return row_page(tables_file(jobs.tables, ROWS), q, unsure_first, offset, limit)


@router.get("/download", response_class=FileResponse)
def download_tables(bench: Bench, jobs: Background) -> FileResponse:
    """Every table, for every note, as a zip."""
    return FileResponse(
        tables_file(jobs.tables, ARCHIVE), filename=f"{bench.store.path.stem}-{ARCHIVE}"
    )


@router.post("/wrong")
def send_back(bench: Bench, place: Place) -> Queued:
    """Put the passage of a wrong row at the front of the queue, unless it is confirmed."""
    return request_passages(bench.store, [place], "You marked its row as wrong.")
