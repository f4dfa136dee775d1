"""Models for each layer of annotation, and the pipeline that holds them."""

from chartmark.models.attributes import ATTRIBUTE_MODELS
from chartmark.models.entities import ENTITY_MODELS
from chartmark.models.folder import load_pipeline, save_pipeline
from chartmark.models.pipeline import Passage, Pipeline, teaches
from chartmark.models.recipe import Recipe, option_keys
from chartmark.models.relations import RELATION_MODELS

__all__ = [
    "ATTRIBUTE_MODELS",
    "ENTITY_MODELS",
    "RELATION_MODELS",
    "Passage",
    "Pipeline",
    "Recipe",
    "load_pipeline",
    "option_keys",
    "save_pipeline",
    "teaches",
]
