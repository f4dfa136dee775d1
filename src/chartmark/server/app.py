"""Assembling the application, and turning errors into replies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from chartmark.core import ChartmarkError
from chartmark.project.schema_changes import StaleSchemaError
from chartmark.project.workbench import Workbench
from chartmark.project.workbench.editing import StaleEditError
from chartmark.project.workbench.final import FinalTraining
from chartmark.project.workbench.results import Results
from chartmark.project.workbench.transfers import Transfers
from chartmark.server import pages
from chartmark.server.guard import Guard
from chartmark.server.routes import Problem, annotating, final, overview, results, setup, uploads
from chartmark.store.database import StorageError
from chartmark.store.notes import NotFoundError

_STATUS = {NotFoundError: 404, StaleEditError: 409, StaleSchemaError: 409, StorageError: 503}


def create_app(bench: Workbench, token: str, port: int) -> FastAPI:
    app = FastAPI(
        title="chartmark",
        version=version("chartmark"),
        description="Send the token that `serve` prints as `Authorization: Bearer TOKEN`.",
        openapi_url="/api/openapi.json",
        # The interactive pages load scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # A computer's own OpenTelemetry settings would send search words and errors off it.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        lifespan=_lifespan,
    )
    app.state.bench, app.state.transfers = bench, Transfers(bench.store.path)
    app.state.results, app.state.final = Results(bench.store), FinalTraining(bench.store)
    for module in (annotating, setup, uploads, overview, results, final):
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
    app.add_middleware(Guard, token=token, port=port)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.transfers), closing(app.state.results), closing(app.state.final):
        yield


def _explain(request: Request, error: Exception) -> JSONResponse:
    status, problem = _STATUS.get(type(error), 400), Problem(message="")
    problem.message = str(error)
    if isinstance(error, StaleEditError):
        problem.current = error.current
    elif isinstance(error, OSError):
        status, problem.message = 503, f"{error.strerror or type(error).__name__}."
    elif isinstance(error, UnicodeEncodeError):
        problem.message = "The request holds half of a UTF-16 pair, which is not text."
    elif isinstance(error, HTTPException):
        status, problem.message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        status, problem.message = 422, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    problem.message = problem.message.encode(errors="replace").decode()
    headers = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse(problem.model_dump(mode="json"), status, headers)
