"""Entity models: each finds labelled spans in sentences."""

from chartmark.core import Registry
from chartmark.models.entities.base import EntityModel, SamplingEntityModel, Spans

ENTITY_MODELS: Registry[type[EntityModel]] = Registry(
    "entity model",
    {
        "fast": "chartmark.models.entities.fast:FastEntities",
        "dictionary": "chartmark.models.entities.dictionary:DictionaryEntities",
        "bilstm-crf": "chartmark.models.entities.bilstm_crf:BilstmCrf",
        "transformer": "chartmark.models.entities.transformer:TransformerEntities",
    },
)

__all__ = ["ENTITY_MODELS", "EntityModel", "SamplingEntityModel", "Spans"]
