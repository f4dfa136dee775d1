"""Routes for a project's labels, settings and notes."""

from fastapi import APIRouter

from chartmark.project.configuring import Choices, ProjectView, change_choices, view_project
from chartmark.server.routes import Bench

router = APIRouter(tags=["set-up"])


@router.get("/project")
def get_project(bench: Bench) -> ProjectView:
    """The labels and settings."""
    return view_project(bench.store)


@router.patch("/project")
def patch_project(bench: Bench, choices: Choices) -> ProjectView:
    """Change the settings that are given."""
    change_choices(bench.store, choices, bench.author)
    return view_project(bench.store)
