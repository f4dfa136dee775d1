"""The `fast` entity model: a linear-chain conditional random field on hashed features."""

from chartmark.models.entities.fast.model import FastEntities

__all__ = ["FastEntities"]
