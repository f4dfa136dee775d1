"""The `transformer` relation model: a fine-tuned encoder, in the published forms or packed."""

from chartmark.models.relations.transformer.model import TransformerRelations

__all__ = ["TransformerRelations"]
