"""Attribute models: each says what holds of given entities, such as that one is negated."""

from chartmark.models.attributes.base import AttributeAnswers, AttributeModel
from chartmark.runtime.plugins import Registry

ATTRIBUTE_MODELS: Registry[type[AttributeModel]] = Registry(
    "attribute model", {"fast": "chartmark.models.attributes.fast.model:FastAttributes"}
)

__all__ = ["ATTRIBUTE_MODELS", "AttributeAnswers", "AttributeModel"]
