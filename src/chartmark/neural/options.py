"""The options of the training loop and of a pretrained encoder."""

from typing import Literal

from pydantic import Field

from chartmark.core.options import Options
from chartmark.runtime.extras import require_extra


class TrainingOptions(Options):
    epochs: int | None = Field(
        None, ge=1, le=1000, description="Passes over the examples. Default: more for small sets."
    )
    batch: int = Field(16, ge=1, le=1024, description="Sequences in each step.")
    rate: float | None = Field(
        None, gt=0, le=1, description="The peak learning rate. Default: one that suits the network."
    )
    optimiser: Literal["adamw", "sgd"] = Field("adamw", description="sgd needs its own `rate`.")
    weight_decay: float = Field(0.01, ge=0, le=1, description="The optimiser's weight decay.")
    dropout: float = Field(0.1, ge=0, le=0.9, description="Share of units hidden at each step.")
    holdout: float = Field(
        0.1, ge=0, le=0.5, description="Share of the training notes that decide when to stop."
    )
    patience: int = Field(3, ge=1, description="Epochs without a better held-out score to allow.")
    precision: Literal["auto", "full"] = Field(
        "auto", description="auto: mixed precision where the hardware has it."
    )
    device: Literal["auto", "cpu"] = Field("auto", description="auto: CUDA where there is a GPU.")


class EncoderOptions(TrainingOptions):
    encoder: str | None = Field(
        None,
        min_length=1,
        description="A folder, or a name on the Hugging Face hub, which is downloaded once.",
    )
    length: int = Field(
        256, ge=32, le=8192, description="Most word pieces of text in one pass of the encoder."
    )
    tune_pieces: bool = Field(
        False, description="Also train the vectors of the encoder's word pieces. Much slower."
    )


def suggested_encoder(language: str) -> str:
    """One that a laptop can train within the hour."""
    if language.startswith("en"):
        return "sentence-transformers/all-MiniLM-L6-v2"
    return "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def require_neural(purpose: str) -> None:
    require_extra("neural", purpose, "torch", "transformers")
