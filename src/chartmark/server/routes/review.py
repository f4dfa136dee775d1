"""Routes for agreement, for settling two versions, and for likely mistakes."""

from typing import Annotated

from fastapi import APIRouter, Path

from chartmark.api.agreement import Part, read_agreement
from chartmark.core.messages import FailFast, Message
from chartmark.metrics.agreement import Agreement
from chartmark.runtime.jobs import JobRun
from chartmark.server.routes import Background, Bench
from chartmark.workbench.annotate.comparison import Choice
from chartmark.workbench.review.disputes import (
    Dispute,
    Disputes,
    accept_single,
    read_dispute,
    read_disputes,
    settle,
)
from chartmark.workbench.review.mistakes import Mistakes, read_mistakes

router = APIRouter(tags=["review"])

Number = Annotated[int, Path(ge=1, lt=2**63)]


class Settlement(Message):
    choices: FailFast[list[Choice]]
    """One for each of the dispute's points."""
    schema_revision: int


@router.get("/agreement")
def get_agreement(bench: Bench, part: Part = "all") -> Agreement | None:
    """F1 and kappa for each two annotators, before settling. Null until a text is done twice."""
    return read_agreement(bench.store, part)


@router.get("/disputes")
def list_disputes(bench: Bench) -> Disputes:
    """How the twice-annotated texts stand."""
    return read_disputes(bench.store)


@router.delete("/disputes/waiting")
def accept_single_versions(bench: Bench) -> int:
    """Stop waiting for second versions, and use the first as they are. Gives their number."""
    return accept_single(bench.store, bench.author)


@router.get("/disputes/{double}")
def get_dispute(bench: Bench, double: Number) -> Dispute:
    """Two versions, and each point on which they differ."""
    return read_dispute(bench.store, double)


@router.put("/disputes/{double}")
def settle_dispute(bench: Bench, double: Number, settlement: Settlement) -> None:
    """Make one version of the two. Only then is the text learned from, scored on or exported."""
    settle(bench.store, double, settlement.choices, settlement.schema_revision, bench.author)


@router.get("/mistakes")
def get_mistakes(bench: Bench, jobs: Background) -> Mistakes:
    """How the queue of likely mistakes stands."""
    return read_mistakes(bench.store, jobs.checking.run)


@router.post("/mistakes")
def find_mistakes(bench: Bench, jobs: Background) -> JobRun:
    """Fill the `mistake` queue afresh, in the background."""
    return jobs.checking.start(author=bench.author)
