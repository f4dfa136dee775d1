"""The options of every neural tagger."""

from typing import Literal

from pydantic import Field

from chartmark.models.entities.tagging.tagger import TaggerOptions
from chartmark.neural.options import TrainingOptions


class NeuralTaggerOptions(TaggerOptions, TrainingOptions):
    empty: float = Field(
        1.5,
        gt=0,
        le=1e6,
        description="Sentences with no entity shown in an epoch, for each that has one.",
    )
    decoding: Literal["marginals", "viterbi"] = Field(
        "marginals",
        description="marginals: the spans above the threshold. viterbi: the likeliest sequence.",
    )
