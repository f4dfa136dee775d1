"""Which models to train, and how."""

from dataclasses import dataclass, field

from chartmark.models.attributes import ATTRIBUTE_MODELS
from chartmark.models.entities import ENTITY_MODELS
from chartmark.models.relations import RELATION_MODELS
from chartmark.options import Options, Settings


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


def option_keys(
    entities: str | None, relations: str | None, attributes: str | None = None
) -> dict[str, set[str]]:
    """The options that the named models take, by the prefix that picks them out."""
    kinds: dict[str, type[Options]] = {
        "entities": ENTITY_MODELS[entities].Options if entities else Options,
        "relations": RELATION_MODELS[relations].Options if relations else Options,
        "attributes": ATTRIBUTE_MODELS[attributes].Options if attributes else Options,
    }
    return {prefix: set(kind.model_fields) for prefix, kind in kinds.items()}
