"""Attribute models: each says what holds of given entities, such as that one is negated."""

from chartmark.core import Registry
from chartmark.models.attributes.base import AttributeModel, Choices

ATTRIBUTE_MODELS: Registry[type[AttributeModel]] = Registry(
    "attribute model", {"fast": "chartmark.models.attributes.fast:FastAttributes"}
)

__all__ = ["ATTRIBUTE_MODELS", "AttributeModel", "Choices"]
