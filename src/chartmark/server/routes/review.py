"""Routes for agreement, for settling two versions, and for likely mistakes."""

from typing import Annotated

from fastapi import APIRouter, Path

from chartmark.metrics.agreement import Agreement
from chartmark.project.agreeing import Part, read_agreement
from chartmark.project.workbench import settling
from chartmark.project.workbench.disputes import Dispute, read_dispute
from chartmark.project.workbench.jobs import JobRun
from chartmark.project.workbench.sheets import FailFast, Message
from chartmark.server.routes import Bench, Jobs
from chartmark.store import doubles, history, tasks

router = APIRouter(tags=["review"])

Number = Annotated[int, Path(ge=1, lt=2**63)]


class Disputes(Message):
    disputed: list[int]
    """The twice-annotated texts whose versions differ, oldest first."""
    waiting: int
    """Texts with one version so far."""
    agreed: int
    settled: int


class Settlement(Message):
    choices: FailFast[list[settling.Choice]]
    """One for each of the dispute's points."""
    schema_revision: int


class Mistakes(Message):
    run: JobRun
    searched: bool
    waiting: int
    """Tasks in the `mistake` queue."""


@router.get("/agreement")
def get_agreement(bench: Bench, part: Part = "all") -> Agreement | None:
    """F1 and kappa for each two annotators, before settling. Null until a text is done twice."""
    with bench.store.reading() as db:
        return read_agreement(db, part)


@router.get("/disputes")
def list_disputes(bench: Bench) -> Disputes:
    """How the twice-annotated texts stand."""
    with bench.store.reading() as db:
        return Disputes(
            disputed=doubles.numbers(db, "disputed"),
            waiting=len(doubles.numbers(db, "open")),
            agreed=len(doubles.numbers(db, "agreed")),
            settled=len(doubles.numbers(db, "settled")),
        )


@router.delete("/disputes/waiting")
def accept_single_versions(bench: Bench) -> int:
    """Stop waiting for second versions, and use the first as they are. Gives their number."""
    with bench.store.writing() as db:
        return settling.accept_single(db, bench.author)


@router.get("/disputes/{double}")
def get_dispute(bench: Bench, double: Number) -> Dispute:
    """Two versions, and each point on which they differ."""
    with bench.store.reading() as db:
        return read_dispute(db, double)


@router.put("/disputes/{double}")
def settle_dispute(bench: Bench, double: Number, settlement: Settlement) -> None:
    """Make one version of the two. Only then is the text learned from, scored on or exported."""
    with bench.store.writing() as db:
        settling.settle(db, double, settlement.choices, settlement.schema_revision, bench.author)


@router.get("/mistakes")
def get_mistakes(bench: Bench, jobs: Jobs) -> Mistakes:
    """How the queue of likely mistakes stands."""
    run = jobs.checking.run
    with bench.store.reading() as db:
        searched = bool(history.occurrences(db, "find mistakes"))
        return Mistakes(run=run, searched=searched, waiting=tasks.count_unfinished(db, "mistake"))


@router.post("/mistakes")
def find_mistakes(bench: Bench, jobs: Jobs) -> JobRun:
    """Fill the `mistake` queue afresh, in the background."""
    return jobs.checking.start(bench.author)
