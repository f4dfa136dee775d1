"""Routes for the final model."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from chartmark.project.workbench.final import FinalRun, FinalTraining, Kept, kept_model
from chartmark.project.workbench.recipes import Offer, Recipe, offers
from chartmark.project.workbench.sheets import Message
from chartmark.server.routes import Bench
from chartmark.store import final_models, settings

router = APIRouter(prefix="/final-model", tags=["final model"])


async def _training(request: Request) -> FinalTraining:
    training: FinalTraining = request.app.state.final
    return training


Training = Annotated[FinalTraining, Depends(_training)]


class Final(Message):
    model: Kept | None
    training: FinalRun


@router.get("")
def get_final(bench: Bench, training: Training) -> Final:
    """The final model, if the project has one, and how the latest training stands."""
    run = training.run  # Read first, so that a finished run never comes without its model.
    with bench.store.reading() as db:
        return Final(model=kept_model(db), training=run)


@router.delete("")
def remove_final(bench: Bench) -> None:
    """Go back to the live model for results and export."""
    final_models.remove(bench.store, bench.author)


@router.get("/choices")
def list_choices(bench: Bench) -> dict[str, list[Offer]]:
    """The models for each layer that the project has, with their options."""
    with bench.store.reading() as db:
        config = settings.load(db)
    return offers(config)


@router.post("/training")
def start_training(bench: Bench, training: Training, recipe: Recipe) -> FinalRun:
    """Train on all confirmed work in the background. Any earlier final model stays until then."""
    training.start(recipe, bench.author)
    return training.run


@router.delete("/training")
def cancel_training(training: Training) -> None:
    """Stop training."""
    training.close()
