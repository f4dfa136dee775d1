"""Applying a saved model to many notes."""

from chartmark.extraction.local import annotate_all

__all__ = ["annotate_all"]
