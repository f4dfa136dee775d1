"""Assembling the application, and turning errors into replies."""

import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from chartmark.core import ChartmarkError
from chartmark.core.errors import ForbiddenError
from chartmark.project.import_corrections import OtherDetailsError
from chartmark.project.label_changes import StaleSchemaError
from chartmark.server import pages, permissions
from chartmark.server.exposure import Exposure
from chartmark.server.guard import Cookie, Guard
from chartmark.server.routes import (
    Problem,
    accounts,
    annotate,
    dashboard,
    final_model,
    record,
    results,
    review,
    scores,
    setup,
    uploads,
)
from chartmark.server.throttle import Throttle
from chartmark.store.database import StorageError
from chartmark.store.notes import NotFoundError
from chartmark.workbench.annotate.edits import StaleEditError
from chartmark.workbench.annotate.queues import TakenError
from chartmark.workbench.jobs import Jobs
from chartmark.workbench.page_messages import without_options
from chartmark.workbench.review.disputes import SettledError
from chartmark.workbench.transfer.files import Transfers
from chartmark.workbench.workbench import Workbench

_STATUS = {
    ForbiddenError: 403,
    NotFoundError: 404,
    **dict.fromkeys((SettledError, StaleEditError, StaleSchemaError, TakenError), 409),
    OtherDetailsError: 409,
    StorageError: 503,
}
_ROUTES = (
    annotate,
    setup,
    uploads,
    dashboard,
    results,
    final_model,
    scores,
    review,
    record,
    accounts,
)


def create_app(
    bench: Workbench, token: str, port: int, exposure: Exposure | None = None
) -> FastAPI:
    exposure = exposure or Exposure()
    app = FastAPI(
        title="chartmark",
        version=version("chartmark"),
        description="Send `Authorization: Bearer TOKEN`, with the token that `serve` prints or, "
        "where the project has accounts, the one from `POST /api/session`.",
        openapi_url="/api/openapi.json",
        # The interactive pages load scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # A computer's own OpenTelemetry settings would send search words and errors off it.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        dependencies=[Depends(permissions.check)],
        lifespan=_lifespan,
    )
    app.state.bench, app.state.transfers = bench, Transfers(bench.store.path)
    app.state.jobs = Jobs(bench.store)
    app.state.cookie, app.state.throttle = Cookie(port, exposure), Throttle()
    bench.after_erasure = partial(_stop_work, app)
    for module in _ROUTES:
        app.include_router(module.router, prefix="/api")
    app.include_router(pages.router)
    app.mount(pages.STATIC, StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (
        ChartmarkError,
        OSError,
        UnicodeEncodeError,
        RequestValidationError,
        HTTPException,
    ):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, bench=bench, token=token, cookie=app.state.cookie, exposure=exposure)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        _stop_work(app)
        app.state.transfers.close()


def _stop_work(app: FastAPI) -> None:
    """End all that runs in the background, and remove its files."""
    app.state.jobs.close()
    app.state.transfers.remove_idle()


def _explain(request: Request, error: Exception) -> JSONResponse:
    status, problem = _STATUS.get(type(error), 400), Problem(message="")
    problem.message = str(error)
    if isinstance(error, StaleEditError):
        problem.current = error.current
    elif isinstance(error, OSError):
        # Sending too long a name again would not help.
        status = 400 if error.errno == errno.ENAMETOOLONG else 503
        problem.message = f"{error.strerror or type(error).__name__}."
    elif isinstance(error, UnicodeEncodeError):
        problem.message = "The request holds half of a UTF-16 pair, which is not text."
    elif isinstance(error, HTTPException):
        status, problem.message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        status, problem.message = 422, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    problem.message = without_options(problem.message).encode(errors="replace").decode()
    headers = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse(problem.model_dump(mode="json"), status, headers)
