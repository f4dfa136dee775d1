"""Which models to train, and how."""

from dataclasses import dataclass, field, replace
from typing import Final

from chartmark.core.options import Options, Settings, route
from chartmark.models.attributes import ATTRIBUTE_MODELS
from chartmark.models.entities import ENTITY_MODELS
from chartmark.models.relations import RELATION_MODELS


@dataclass(frozen=True)
class Recipe:
    """A model name for each layer (None: leave the layer out) with that model's options."""

    entities: str | None = "fast"
    relations: str | None = "fast"
    entity_options: Settings = field(default_factory=dict)
    relation_options: Settings = field(default_factory=dict)
    language: str = "en"
    seed: int = 0
    attributes: str | None = "fast"
    attribute_options: Settings = field(default_factory=dict)


OPTION_FIELDS: Final = {
    "entities": "entity_options",
    "relations": "relation_options",
    "attributes": "attribute_options",
}
"""The field of a recipe that holds each layer's options."""


def option_kinds(
    entities: str | None, relations: str | None, attributes: str | None = None
) -> dict[str, type[Options]]:
    """The options that the named models take, by the prefix that picks them out."""
    return {
        "entities": ENTITY_MODELS[entities].Options if entities else Options,
        "relations": RELATION_MODELS[relations].Options if relations else Options,
        "attributes": ATTRIBUTE_MODELS[attributes].Options if attributes else Options,
    }


def option_keys(
    entities: str | None, relations: str | None, attributes: str | None = None
) -> dict[str, set[str]]:
    kinds = option_kinds(entities, relations, attributes)
    return {prefix: set(kind.model_fields) for prefix, kind in kinds.items()}


def with_settings(recipe: Recipe, settings: Settings) -> Recipe:
    """The recipe with each setting among the options of the model that takes it."""
    options = route(settings, option_keys(recipe.entities, recipe.relations, recipe.attributes))
    return replace(
        recipe,
        entity_options=options["entities"],
        relation_options=options["relations"],
        attribute_options=options["attributes"],
    )
