"""The pages. They hold no notes: each one's script fetches what it shows."""

import time
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import RedirectResponse, Response
from fastapi.templating import Jinja2Templates

from chartmark.project.configuring import view_project
from chartmark.server.routes import Bench

router = APIRouter(include_in_schema=False)
_templates = Jinja2Templates(Path(__file__).parent / "templates")

STATIC = f"/static/{time.time_ns():x}"
"""New for each run, so that browsers can keep scripts without ever using an old one."""

_PAGES = {
    "annotate": "Annotate",
    "search": "Find",
    "dashboard": "Dashboard",
    "results": "Results",
    "setup": "Set up",
}


@router.get("/")
def home(bench: Bench) -> Response:
    project = view_project(bench.store)
    ready = project.has_notes and project.labels.get("entities")
    return RedirectResponse("/annotate" if ready else "/setup", 303)


@router.get("/{page}")
async def show(request: Request, bench: Bench, page: str) -> Response:
    if page not in _PAGES:
        raise HTTPException(404)
    context = {"page": page, "pages": _PAGES, "static": STATIC, "project": bench.store.path.stem}
    return _templates.TemplateResponse(request, f"{page}.html", context)
