"""Routes for tasks, edits, suggestions and search."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from chartmark.core.messages import FailFast, Message
from chartmark.server.permissions import require
from chartmark.server.routes import Bench, Person
from chartmark.store.tasks import Queue
from chartmark.workbench.annotate import queues
from chartmark.workbench.annotate.search import (
    Hit,
    Place,
    Queued,
    find_notes,
    find_passages,
    request_passages,
)
from chartmark.workbench.annotate.sheets import Edit, Link, Mark, Sheet

router = APIRouter(tags=["annotating"])

TaskNumber = Annotated[int, Path(ge=1, lt=2**63)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=200)]


class Line(Message):
    unit: Queue = "passage"
    """The queue. That of `mistake` is for reviewers."""


class NoteId(Message):
    note: str


class Saved(Message):
    revision: int


class Focus(Message):
    entities: FailFast[list[Mark]]
    """The entities near the one in question, suggested or not."""
    focus: str


class Wanted(Message):
    places: FailFast[list[Place]] = Field(max_length=200)
    query: str = Field("", max_length=200)
    """The search that found them, to say why they are asked."""


@router.post("/tasks/next")
def next_task(bench: Bench, user: Person, queue: Line) -> Sheet | None:
    """Your open task in this queue, or else its next one. Null when nothing is left."""
    require(user, "reviewer" if queue.unit == "mistake" else "annotator")
    return bench.next_task(queue.unit)


@router.post("/tasks/note")
def open_note(bench: Bench, wanted: NoteId) -> Sheet:
    """A task for one whole note."""
    return bench.open_note(wanted.note)


@router.get("/tasks/recent")
def recent_tasks(bench: Bench, limit: Limit = 50) -> list[dict[str, Any]]:
    """The tasks that you last ended, newest first: `task`, `unit`, `queue`, `state`,
    `comment`, `note`.
    """
    return queues.recent_tasks(bench.store, bench.author, limit)


@router.get("/tasks/set-aside")
def set_aside_tasks(bench: Bench) -> list[dict[str, Any]]:
    """Everybody's latest 200 flagged and skipped tasks: the same, with their `opening` words."""
    return queues.tasks_set_aside(bench.store)


@router.get("/tasks/{task}")
def get_task(bench: Bench, task: TaskNumber) -> Sheet:
    """A task as it now stands."""
    return bench.task(task)


@router.put("/tasks/{task}")
def save_task(bench: Bench, task: TaskNumber, edit: Edit) -> Saved:
    """Save, confirm, skip, flag or reopen. The reply comes once the edit is on the disk.

    A stale edit gets status 409 with the current sheet. Sending the same edit twice is safe.
    """
    return Saved(revision=bench.save(task, edit))


@router.post("/tasks/{task}/links")
def suggest_links(bench: Bench, task: TaskNumber, focus: Focus) -> list[Link]:
    """Suggested relations for an entity that was just added or changed. Nothing is stored."""
    return bench.suggest_links(task, focus.entities, focus.focus)


@router.post("/tasks/{task}/attributes")
def suggest_attributes(bench: Bench, task: TaskNumber, focus: Focus) -> dict[str, str]:
    """Suggested attributes for an entity that was just added or relabelled. Nothing is stored."""
    return bench.suggest_attributes(task, focus.entities, focus.focus)


@router.get("/notes")
def list_notes(
    bench: Bench,
    id: Annotated[str, Query(max_length=200)] = "",
    offset: Offset = 0,
    limit: Limit = 50,
) -> list[dict[str, Any]]:
    """Training notes by part of their id, or by patient: `id`, `patient`, `words`,
    `confirmed_words`, `complete`, `opening`.
    """
    return find_notes(bench.store, id, offset, limit)


@router.get("/search")
def search(
    bench: Bench, q: Annotated[str, Query(max_length=200)], limit: Limit = 30, offset: Offset = 0
) -> list[Hit]:
    """Passages of training notes that hold these words in a row."""
    return find_passages(bench.store, q, limit, offset)


@router.post("/search/queue")
def queue_passages(bench: Bench, wanted: Wanted) -> Queued:
    """Put passages at the front of the passage queue."""
    reason = f"You searched for “{wanted.query}”." if wanted.query else "You asked for this."
    return request_passages(bench.store, wanted.places, reason)
