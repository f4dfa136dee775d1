"""The models that a user may choose for the final one, and checking a choice."""

from typing import Any

from pydantic import Field

from chartmark.core import Registry, UsageError
from chartmark.models import ATTRIBUTE_MODELS, ENTITY_MODELS, RELATION_MODELS, option_keys
from chartmark.neural.options import suggested_encoder
from chartmark.options import Options, route, validate
from chartmark.project.workbench.sheets import Message
from chartmark.store.settings import Settings

CHOOSABLE: dict[str, Registry[Any]] = {"entities": ENTITY_MODELS, "relations": RELATION_MODELS}
_ATTRIBUTES = next(iter(ATTRIBUTE_MODELS))


class Option(Message):
    key: str
    default: Any
    description: str


class Offer(Message):
    name: str
    options: list[Option]


class Recipe(Message):
    entities: str = next(iter(ENTITY_MODELS))
    relations: str | None = next(iter(RELATION_MODELS))
    options: dict[str, str] = Field(default_factory=dict, max_length=100)
    """As for `train --set`. An encoder is `entities.encoder` or `relations.encoder`."""
    augment: bool = False
    """As for `train --augment`, with the project's term lists."""


def offers(config: Settings) -> dict[str, list[Offer]]:
    """The registered models for each layer that the project has, the default first."""
    return {
        layer: [Offer(name=name, options=_options(models[name].Options, config)) for name in models]
        for layer, models in CHOOSABLE.items()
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


def settings_for(recipe: Recipe, config: Settings) -> dict[str, object]:
    """The recipe's options for `train`, checked, over those that the project sets."""
    names = {"entities": recipe.entities, "relations": recipe.relations, "attributes": _ATTRIBUTES}
    routed = route(recipe.options, option_keys(*names.values()))
    if recipe.relations:
        routed["relations"].setdefault("distance", config.distance)
    for layer, models in {**CHOOSABLE, "attributes": ATTRIBUTE_MODELS}.items():
        if "encoder" in routed[layer]:
            routed[layer]["encoder"] = _encoder(str(routed[layer]["encoder"]))
        if name := names[layer]:
            validate(models[name].Options, routed[layer])
    return {f"{layer}.{key}": value for layer in routed for key, value in routed[layer].items()}


def _encoder(typed: str) -> str:
    """The name without the quotes in which Windows copies a path."""
    if not (name := typed.strip().strip('"')):
        raise UsageError("Give the encoder's name or folder.")
    return name
