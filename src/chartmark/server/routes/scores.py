"""Routes for scores on held-out notes, their errors, and the sample of a rare event."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from chartmark.api.sample import Sample, sample
from chartmark.core.messages import Message
from chartmark.distant.concepts import read_concepts
from chartmark.runtime.jobs import JobRun
from chartmark.server.routes import Background, Bench, Files
from chartmark.workbench.review.scores import (
    ErrorPage,
    ErrorQuery,
    Sampled,
    Scored,
    error_page,
    read_sampled,
    read_scores,
)

router = APIRouter(tags=["scores"])

Words = list[Annotated[str, Field(max_length=200)]]


class ScoreOrder(Message):
    by: str | None = None
    """A column to give the scores by as well."""
    lenient: bool = False
    concepts: str | None = None
    """An upload that holds a concept list, whose groups are scored as columns of the tables."""


class RareEvent(Message):
    labels: Words = Field(min_length=1, max_length=200)
    keywords: Words = Field(default_factory=list, max_length=200)


class Size(Message):
    notes: int = Field(ge=1)


@router.get("/scores")
def get_scores(bench: Bench, jobs: Background) -> Scored:
    """The scores that were last made, and how any scoring under way stands."""
    return read_scores(bench.store, jobs.scoring.run)


@router.post("/scores")
def start_scoring(bench: Bench, jobs: Background, files: Files, order: ScoreOrder) -> JobRun:
    """Score the final model, or else the live one, in the background. The report counts it."""
    options = order.model_dump(exclude={"concepts"})
    if order.concepts is None:
        return jobs.scoring.start(author=bench.author, **options)
    with files.using(order.concepts) as upload:
        read_concepts(upload.file)
        return jobs.scoring.start(file=upload.file, author=bench.author, **options)


@router.post("/errors")
def list_errors(bench: Bench, query: ErrorQuery) -> ErrorPage:
    """Thirty errors of the last scoring, in context. The report counts each look at test errors."""
    return error_page(bench.store, query, bench.author)


@router.get("/sample")
def get_sample(bench: Bench, jobs: Background) -> Sampled:
    """The strata, what was drawn and reviewed, and the notes that each width of interval needs."""
    return read_sampled(bench.store, jobs.sorting.run)


@router.post("/sample")
def start_sorting(bench: Bench, jobs: Background, event: RareEvent) -> JobRun:
    """Sort the test notes into strata for these labels, in place of any earlier sample."""
    return jobs.sorting.start(author=bench.author, **event.model_dump())


@router.put("/sample")
def draw_sample(bench: Bench, size: Size) -> Sample | None:
    """Make the sample this large. Its notes are then in the `sample` queue."""
    return sample(bench.store.path, size=size.notes, author=bench.author)
