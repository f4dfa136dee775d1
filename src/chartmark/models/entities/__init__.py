"""Entity models: each finds labelled spans in sentences."""

from chartmark.models.entities.base import EntityModel, SamplingEntityModel, Spans
from chartmark.runtime.plugins import Registry

ENTITY_MODELS: Registry[type[EntityModel]] = Registry(
    "entity model",
    {
        "fast": "chartmark.models.entities.fast.model:FastEntities",
        "dictionary": "chartmark.models.entities.dictionary:DictionaryEntities",
        "bilstm-crf": "chartmark.models.entities.bilstm_crf.model:BilstmCrf",
        "transformer": "chartmark.models.entities.transformer.model:TransformerEntities",
    },
)

__all__ = ["ENTITY_MODELS", "EntityModel", "SamplingEntityModel", "Spans"]
