"""The final model: chosen and trained on request, kept in the project, and used for its results."""

import time
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from chartmark.api.train import train
from chartmark.core import ChartmarkError, Progress, UsageError, silent
from chartmark.core.messages import Message
from chartmark.core.options import Options, route, validate
from chartmark.models import ATTRIBUTE_MODELS, ENTITY_MODELS, RELATION_MODELS, option_keys
from chartmark.neural.options import suggested_encoder
from chartmark.project.model_archives import zip_folder
from chartmark.runtime.jobs import Job, JobRun
from chartmark.runtime.plugins import Registry
from chartmark.runtime.temporary import private_folder
from chartmark.store import Store, history, models, notes, settings, terms
from chartmark.store.settings import Settings
from chartmark.workbench.page_messages import loss_on_page

CHOOSABLE: dict[str, Registry[Any]] = {"entities": ENTITY_MODELS, "relations": RELATION_MODELS}
_ATTRIBUTES = next(iter(ATTRIBUTE_MODELS))


class Option(Message):
    key: str
    default: Any
    description: str


class ModelChoice(Message):
    name: str
    options: list[Option]


class FinalRecipe(Message):
    entities: str = next(iter(ENTITY_MODELS))
    relations: str | None = next(iter(RELATION_MODELS))
    options: dict[str, str] = Field(default_factory=dict, max_length=100)
    """As for `train --set`. An encoder is `entities.encoder` or `relations.encoder`."""
    augment: bool = False
    """As for `train --augment`, with the project's term lists."""


def model_choices(store: Store) -> dict[str, list[ModelChoice]]:
    """The registered models for each layer that the project has, the default first."""
    with store.reading() as db:
        config = settings.load(db)
    return {
        layer: [
            ModelChoice(name=name, options=_options(known[name].Options, config)) for name in known
        ]
        for layer, known in CHOOSABLE.items()
        if getattr(config.schema, layer)
    }


def _options(kind: type[Options], config: Settings) -> list[Option]:
    options = {
        key: Option(key=key, default=field.default, description=field.description or "")
        for key, field in kind.model_fields.items()
    }
    if distance := options.get("distance"):
        distance.default, distance.description = config.distance, "As chosen in Set up."
    if encoder := options.get("encoder"):
        encoder.default = encoder.default or suggested_encoder(config.language)
    return list(options.values())


def settings_for(recipe: FinalRecipe, config: Settings) -> dict[str, object]:
    """The recipe's options for `train`, checked, over those that the project sets."""
    names = {"entities": recipe.entities, "relations": recipe.relations, "attributes": _ATTRIBUTES}
    routed = route(recipe.options, option_keys(*names.values()))
    if recipe.relations:
        routed["relations"].setdefault("distance", config.distance)
    for layer, known in {**CHOOSABLE, "attributes": ATTRIBUTE_MODELS}.items():
        if "encoder" in routed[layer]:
            routed[layer]["encoder"] = _encoder(str(routed[layer]["encoder"]))
        if name := names[layer]:
            validate(known[name].Options, routed[layer])
    return {f"{layer}.{key}": value for layer in routed for key, value in routed[layer].items()}


def _encoder(typed: str) -> str:
    """The name without the quotes in which Windows copies a path."""
    if not (name := typed.strip().strip('"')):
        raise UsageError("Give the encoder's name or folder.")
    return name


class FinalDetails(Message):
    recipe: FinalRecipe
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


class FinalModel(FinalDetails):
    changed_notes: int
    """Training notes whose confirmed work has changed since."""
    changed: list[str] = Field(examples=[["labels", "term lists"]])
    renamed: bool
    """Whether labels were renamed or merged since. What it finds goes under the new names."""


class FinalRun(JobRun):
    recipe: FinalRecipe | None = None


def start_final(job: Job[FinalRun], store: Store, recipe: FinalRecipe, author: str) -> FinalRun:
    with store.reading() as db:
        settings_for(recipe, settings.load(db))
        if not notes.worked_on(db, "train"):
            raise ChartmarkError("There is nothing to learn from. Confirm some passages first.")
        if recipe.augment and not terms.counts(db):
            raise ChartmarkError("Augmentation needs a term list. Add one in Set up.")
    return job.start(FinalRun(recipe=recipe), recipe=recipe.model_dump(), author=author)


def train_final_model(
    project: Path, recipe: FinalRecipe, author: str, progress: Progress = silent
) -> None:
    started = time.monotonic()
    with Store(project) as store, private_folder(store.path) as folder:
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
            made = FinalDetails(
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
            models.keep_final(store, archive, made.model_dump_json(), author, config.erasures)


def _basis(config: Settings) -> dict[str, int | str]:
    return {
        "labels": config.schema_revision,
        "term lists": config.terms_revision,
        "language": config.language,
        "sentence distance": config.distance,
        "cue list": zlib.crc32(config.cues.encode()),
    }


def final_model(store: Store) -> FinalModel | None:
    """The project's final model, and what has changed since it was trained."""
    with store.reading() as db:
        if (kept := models.kept(db, "final")) is None:
            return None
        made, now = FinalDetails.model_validate_json(kept.details), _basis(settings.load(db))
        return FinalModel(
            **dict(made),
            changed_notes=history.notes_taught_since(db, made.event),
            changed=[name for name, value in made.basis.items() if now.get(name) != value],
            renamed=bool(history.renames_since(db, made.event)),
        )
