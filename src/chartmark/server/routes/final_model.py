"""Routes for the final model."""

from fastapi import APIRouter

from chartmark.core.messages import Message
from chartmark.server.routes import Background, Bench
from chartmark.store import models
from chartmark.workbench.learn.final_model import (
    FinalModel,
    FinalRecipe,
    FinalRun,
    ModelChoice,
    final_model,
    model_choices,
    start_final,
)

router = APIRouter(prefix="/final-model", tags=["final model"])


class Final(Message):
    model: FinalModel | None
    training: FinalRun


@router.get("")
def get_final(bench: Bench, jobs: Background) -> Final:
    """The final model, if the project has one, and how the latest training stands."""
    run = jobs.final.run  # Read first, so that a finished run never comes without its model.
    return Final(model=final_model(bench.store), training=run)


@router.delete("")
def remove_final(bench: Bench) -> None:
    """Go back to the live model for results and export."""
    models.remove_final(bench.store, bench.author)


@router.get("/choices")
def list_choices(bench: Bench) -> dict[str, list[ModelChoice]]:
    """The models for each layer that the project has, with their options."""
    return model_choices(bench.store)


@router.post("/training")
def start_training(bench: Bench, jobs: Background, recipe: FinalRecipe) -> FinalRun:
    """Train on all confirmed work in the background. Any earlier final model stays until then."""
    return start_final(jobs.final, bench.store, recipe, bench.author)


@router.delete("/training")
def cancel_training(jobs: Background) -> None:
    """Stop training."""
    jobs.final.close()
