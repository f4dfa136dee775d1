"""Routes for the dashboard."""

from fastapi import APIRouter

from chartmark.project.status import Status, read_status
from chartmark.project.workbench.sheets import Message
from chartmark.server.routes import Bench

router = APIRouter(tags=["dashboard"])


class Training(Message):
    state: str
    """`starting`, `training`, `idle` or `stopped`."""
    failure: str | None
    """Why training last stopped, if it has since the server started."""
    model: int | None
    """The number of the model that makes suggestions now."""


@router.get("/status")
def get_status(bench: Bench) -> Status:
    """Counts of the work done, and model versions."""
    with bench.store.reading() as db:
        return read_status(db)


@router.get("/training")
async def get_training(bench: Bench) -> Training:
    """What the background training is doing."""
    process = bench.training
    return Training(state=process.state, failure=process.failure, model=bench.adviser.model)
