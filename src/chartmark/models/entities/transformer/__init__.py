"""The `transformer` entity model: a fine-tuned encoder under a CRF."""

from chartmark.models.entities.transformer.model import TransformerEntities

__all__ = ["TransformerEntities"]
