"""The options of each method of learning embeddings."""

from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from chartmark.core.options import Options
from chartmark.embeddings.vectors import MOST_WORDS


class MethodOptions(Options):
    epochs: int | None = Field(
        None, ge=1, le=1000, description="Passes over the text. Default: more for less text."
    )
    min_count: int | None = Field(
        None, ge=1, description="Rarer words get no vector. Default: 2, or 5 for much text."
    )
    words: int = Field(MOST_WORDS, ge=2, le=1_500_000, description="Most words to keep.")


class Word2vecOptions(MethodOptions):
    width: int = Field(300, ge=2, le=2048, description="Dimensions of a vector.")
    window: int = Field(10, ge=1, le=100, description="Most words of context on each side.")
    negatives: int = Field(10, ge=1, le=100, description="Negative samples for each word.")
    rate: float = Field(0.05, gt=0, le=1, description="The initial learning rate.")
    sample: float | None = Field(
        None, ge=0, lt=1, description="Words commoner than this share are thinned out. 0: none."
    )
    workers: int = Field(
        1, ge=1, le=256, description="Threads. With more than one, no two runs are the same."
    )


class FastTextOptions(Word2vecOptions):
    shortest: int = Field(3, ge=1, le=10, description="Characters in the shortest n-gram.")
    longest: int = Field(
        6, ge=1, le=10, validate_default=True, description="Characters in the longest n-gram."
    )

    @field_validator("longest")
    @classmethod
    def _ordered(cls, longest: int, known: ValidationInfo) -> int:
        if longest < known.data.get("shortest", 1):
            raise ValueError("it is less than shortest")
        return longest


class ElmoOptions(MethodOptions):
    units: int = Field(128, ge=8, le=2048, description="Units of an LSTM layer, each way.")
    batch: int = Field(32, ge=2, le=1024, description="Sentences in each step.")
    rate: float = Field(4e-3, gt=0, le=1, description="The peak learning rate.")
    dropout: float = Field(0.05, ge=0, le=0.9, description="Share of units hidden at each step.")
    precision: Literal["auto", "full"] = Field(
        "auto", description="auto: mixed precision where the hardware has it."
    )
    device: Literal["auto", "cpu"] = Field("auto", description="auto: CUDA where there is a GPU.")
