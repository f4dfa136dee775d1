"""The options of the `bilstm` relation model."""

from typing import ClassVar

from pydantic import Field

from chartmark.core.options import Grid
from chartmark.models.relations.base import ParserOptions
from chartmark.models.words import EmbeddingOptions
from chartmark.neural.options import TrainingOptions


class BilstmOptions(ParserOptions, EmbeddingOptions, TrainingOptions):
    GRID: ClassVar[Grid] = {"dropout": (0.25, 0.5), "rate": (1e-3, 3e-3)}
    UNPARSED: ClassVar[str] = "parts of speech and dependency labels"

    batch: int = Field(32, ge=1, le=1024, description="Pairs in a step; fewer for a small set.")
    dropout: float = Field(0.25, ge=0, le=0.9, description="Share of units hidden at each step.")
    units: int = Field(128, ge=4, le=2048, description="Units of each LSTM layer, each way.")
    length: int = Field(128, ge=32, le=4096, description="Most tokens read for one pair.")
    balanced: bool = Field(True, description="Give every class the same weight in the loss.")
