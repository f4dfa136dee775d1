"""The `fast` attribute model."""

from chartmark.models.attributes.fast.model import FastAttributes

__all__ = ["FastAttributes"]
