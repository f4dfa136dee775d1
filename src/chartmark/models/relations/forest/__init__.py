"""The random forest of Liang et al. (2024)."""

from chartmark.models.relations.forest.model import ForestRelations

__all__ = ["ForestRelations"]
