"""The pages. They hold no notes: each one's script fetches what it shows."""

import time
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import RedirectResponse, Response
from fastapi.templating import Jinja2Templates

from chartmark.project.configuration import view_project
from chartmark.server.permissions import PAGES
from chartmark.server.routes import Bench, Person

router = APIRouter(include_in_schema=False)
_templates = Jinja2Templates(Path(__file__).parent / "templates")

STATIC = f"/static/{time.time_ns():x}"
"""New for each run, so that browsers can keep scripts without ever using an old one."""


@router.get("/")
def home(bench: Bench, user: Person) -> Response:
    project = view_project(bench.store)
    ready = (project.has_notes and project.labels.get("entities")) or not user.may("admin")
    return RedirectResponse("/annotate" if ready else "/setup", 303)


@router.get("/login")
async def login(request: Request) -> Response:
    if request.state.user:
        return RedirectResponse("/", 303)
    context = {"page": "login", "title": "Sign in", "static": STATIC}
    return _templates.TemplateResponse(request, "login.html", context)


@router.get("/{page}")
async def show(request: Request, bench: Bench, user: Person, page: str) -> Response:
    if page not in PAGES:
        raise HTTPException(404)
    title, role = PAGES[page]
    context = {
        "page": page if user.may(role) else "refused",
        "title": title,
        "needed": role,
        "pages": {name: shown for name, (shown, needed) in PAGES.items() if user.may(needed)},
        "static": STATIC,
        "project": bench.store.path.stem,
        "erasures": bench.suggester.erasures,
        "user": user,
        "signed_in": bool(request.state.session),
    }
    return _templates.TemplateResponse(
        request, f"{context['page']}.html", context, 200 if user.may(role) else 403
    )
