"""The options of `bilstm-crf`."""

from typing import ClassVar

from pydantic import Field

from chartmark.core.options import Grid
from chartmark.models.entities.neural.options import NeuralTaggerOptions


class BilstmCrfOptions(NeuralTaggerOptions):
    GRID: ClassVar[Grid] = {"dropout": (0.3, 0.5), "units": (100, 200)}

    dropout: float = Field(0.5, ge=0, le=0.9, description="Share of units hidden at each step.")
    units: int = Field(100, ge=4, le=2048, description="Units of the word LSTM, each way.")
    letter_units: int = Field(
        25, ge=4, le=512, description="Size of a character's vector, and of its LSTM each way."
    )
    word_size: int = Field(50, ge=4, le=1024, description="Size of a learned word vector.")
