"""The final model: trained on request, kept in the project, and used for its results."""

import time
import zlib
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from chartmark.core import ChartmarkError
from chartmark.project.training import train
from chartmark.project.workbench.archives import zip_folder
from chartmark.project.workbench.children import Child, Reporter, Tell, spare_cores
from chartmark.project.workbench.page_messages import loss_on_page
from chartmark.project.workbench.recipes import Recipe, settings_for
from chartmark.project.workbench.runs import Runner, Standing
from chartmark.project.workbench.sheets import Message
from chartmark.runtime.temporary import private_folder, sweep
from chartmark.store import Connection, Store, final_models, history, notes, settings, terms
from chartmark.store.settings import Settings


class Made(Message):
    recipe: Recipe
    version: str
    time: datetime
    seconds: float
    notes: int
    """Those that it learned from."""
    synthetic: int = 0
    """Synthetic sentences that it learned from too."""
    size: int
    """Bytes."""
    loss: dict[str, int]
    """What training could not use: counts by reason."""
    event: int
    """The last event of the history before training began."""
    basis: dict[str, int | str]
    """What it was trained with besides notes, to tell what has changed."""


class Kept(Made):
    changed_notes: int
    """Training notes whose confirmed work has changed since."""
    changed: list[str] = Field(examples=[["labels", "term lists"]])
    renamed: bool
    """Whether labels were renamed or merged since. What it finds goes under the new names."""


class FinalRun(Standing):
    recipe: Recipe | None = None
    total: int | None = None
    seconds_left: float | None = None
    """In this step."""


class FinalTraining(Runner[FinalRun]):
    def __init__(self, store: Store) -> None:
        super().__init__(FinalRun())
        self._store = store

    def start(self, recipe: Recipe, author: str) -> None:
        with self._store.reading() as db:
            settings_for(recipe, settings.load(db))
            if not notes.worked_on(db, "train"):
                raise ChartmarkError("There is nothing to learn from. Confirm some passages first.")
            if recipe.augment and not terms.counts(db):
                raise ChartmarkError("Augmentation needs a term list. Add one in Set up.")
        with self._starting("A final model is being trained already. Wait for it, or stop that."):
            arguments = self._store.path, recipe.model_dump_json(), author
            child = Child(train_final, *arguments, threads=spare_cores())
            self._follow(child, FinalRun(recipe=recipe))

    def _tidy(self) -> None:
        sweep(self._store.path)
        final_models.abandon(self._store)


def train_final(tell: Tell, project: str, wanted: str, author: str) -> None:
    recipe, started = Recipe.model_validate_json(wanted), time.monotonic()
    progress = Reporter(tell)
    with Store(Path(project)) as store, private_folder(store.path) as folder:
        with store.reading() as db:
            config, event = settings.load(db), history.last_event(db)
        trained = train(
            project,
            folder / "model",
            entities=recipe.entities,
            relations=recipe.relations,
            settings=settings_for(recipe, config),
            seed=config.seed,
            augment=recipe.augment,
            progress=progress,
        )
        progress("Saving the model", 0, None)
        if recipe.relations and not trained.pipeline.relations:
            options = {k: v for k, v in recipe.options.items() if not k.startswith("relations.")}
            recipe = recipe.model_copy(update={"relations": None, "options": options})
        with (folder / "model.zip").open("w+b") as archive:
            zip_folder(folder / "model", archive)
            made = Made(
                recipe=recipe,
                version=trained.pipeline.version,
                time=datetime.now(UTC),
                seconds=round(time.monotonic() - started, 1),
                notes=trained.documents,
                synthetic=trained.synthetic,
                size=archive.tell(),
                loss=loss_on_page(trained.loss.counts),
                event=event,
                basis=_basis(config),
            )
            archive.seek(0)
            final_models.keep(store, archive, made.model_dump_json(), author, config.erasures)


def _basis(config: Settings) -> dict[str, int | str]:
    return {
        "labels": config.schema_revision,
        "term lists": config.terms_revision,
        "language": config.language,
        "sentence distance": config.distance,
        "cue list": zlib.crc32(config.cues.encode()),
    }


def kept_model(db: Connection) -> Kept | None:
    """The project's final model, and what has changed since it was trained."""
    if (details := final_models.details(db)) is None:
        return None
    made, now = Made.model_validate_json(details), _basis(settings.load(db))
    return Kept(
        **dict(made),
        changed_notes=history.notes_taught_since(db, made.event),
        changed=[name for name, value in made.basis.items() if now.get(name) != value],
        renamed=bool(history.renames_since(db, made.event)),
    )
