"""The `fast` relation model: a sparse linear classifier over hashed features."""

from chartmark.models.relations.fast.model import FastRelationOptions, FastRelations

__all__ = ["FastRelationOptions", "FastRelations"]
