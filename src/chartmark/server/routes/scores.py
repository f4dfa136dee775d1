"""Routes for scores on held-out notes, their errors, and the sample of a rare event."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from chartmark.project.assessing import Assessment, read_assessment
from chartmark.project.concept_lists import read_concepts
from chartmark.project.sampling import Sample, read_sample, sample
from chartmark.project.waiting import Waiting, waiting_notes
from chartmark.project.workbench.current_model import HELD_OUT
from chartmark.project.workbench.error_lists import ErrorPage, ErrorQuery, error_page
from chartmark.project.workbench.jobs import JobRun
from chartmark.project.workbench.sheets import Message
from chartmark.server.routes import Bench, Files, Jobs
from chartmark.store import history, tallies

router = APIRouter(tags=["scores"])

Words = list[Annotated[str, Field(max_length=200)]]


class ScoreOrder(Message):
    by: str | None = None
    """A column to give the scores by as well."""
    lenient: bool = False
    concepts: str | None = None
    """An upload that holds a concept list, whose groups are scored as columns of the tables."""


class Scored(Message):
    run: JobRun
    assessment: Assessment | None
    splits: dict[str, dict[str, int]]
    """For each split: `notes`, `patients`, `words`, `confirmed_words`, `complete`, `withheld`."""
    waiting: list[Waiting]
    """Held-out notes that are annotated, and count once a second person has been over them."""
    scorings: int
    looks: int
    """How often the test notes were scored, and pages of their errors opened."""


class Event(Message):
    labels: Words = Field(min_length=1, max_length=200)
    keywords: Words = Field(default_factory=list, max_length=200)


class Size(Message):
    notes: int = Field(ge=1)


class Sampled(Message):
    run: JobRun
    sample: Sample | None


@router.get("/scores")
def get_scores(bench: Bench, jobs: Jobs) -> Scored:
    """The scores that were last made, and how any scoring under way stands."""
    run = jobs.scoring.run  # Read first, so that a finished run never comes without its scores.
    with bench.store.reading() as db:
        return Scored(
            run=run,
            assessment=read_assessment(db),
            splits=tallies.of_splits(db, HELD_OUT),
            waiting=list(waiting_notes(db).values()),
            scorings=len(history.occurrences(db, history.SCORED)),
            looks=len(history.occurrences(db, history.LOOKED)),
        )


@router.post("/scores")
def start_scoring(bench: Bench, jobs: Jobs, files: Files, order: ScoreOrder) -> JobRun:
    """Score the final model, or else the live one, in the background. The report counts it."""
    options = order.model_dump(exclude={"concepts"})
    if order.concepts is None:
        return jobs.scoring.start(bench.author, **options)
    with files.using(order.concepts) as upload:
        read_concepts(upload.file)
        return jobs.scoring.start(bench.author, upload.file, **options)


@router.post("/errors")
def list_errors(bench: Bench, query: ErrorQuery) -> ErrorPage:
    """Thirty errors of the last scoring, in context. The report counts each look at test errors."""
    return error_page(bench.store, query, bench.author)


@router.get("/sample")
def get_sample(bench: Bench, jobs: Jobs) -> Sampled:
    """The strata, what was drawn and reviewed, and the notes that each width of interval needs."""
    run = jobs.sorting.run
    with bench.store.reading() as db:
        return Sampled(run=run, sample=read_sample(db))


@router.post("/sample")
def start_sorting(bench: Bench, jobs: Jobs, event: Event) -> JobRun:
    """Sort the test notes into strata for these labels, in place of any earlier sample."""
    return jobs.sorting.start(bench.author, **event.model_dump())


@router.put("/sample")
def draw_sample(bench: Bench, size: Size) -> Sample | None:
    """Make the sample this large. Its notes are then in the `sample` queue."""
    return sample(bench.store.path, size=size.notes, author=bench.author)
