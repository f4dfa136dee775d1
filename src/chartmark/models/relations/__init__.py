"""Relation models: each classifies candidate pairs of given entities."""

from chartmark.core import Registry
from chartmark.models.relations.base import RelationModel, RelationOptions

RELATION_MODELS: Registry[type[RelationModel]] = Registry(
    "relation model", {"fast": "chartmark.models.relations.fast:FastRelations"}
)

__all__ = ["RELATION_MODELS", "RelationModel", "RelationOptions"]
