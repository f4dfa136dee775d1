"""The `bilstm-crf` entity model of Lample et al. (2016), over any embeddings or none."""

from chartmark.models.entities.bilstm_crf.model import BilstmCrf

__all__ = ["BilstmCrf"]
