"""The recurrent relation model of Liang et al. (2024)."""

from chartmark.models.relations.bilstm.model import BilstmRelations

__all__ = ["BilstmRelations"]
