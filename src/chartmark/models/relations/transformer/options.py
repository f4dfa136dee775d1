"""The options of the `transformer` relation model."""

from typing import ClassVar, Literal

from pydantic import Field

from chartmark.core.options import Grid
from chartmark.models.relations.base import RelationOptions
from chartmark.neural.options import EncoderOptions

Input = Literal["packed", "markers", "masked"]
Mentions = Literal["shown", "hidden"]


class TransformerRelationOptions(RelationOptions, EncoderOptions):
    GRID: ClassVar[Grid] = {"epochs": (3, 4, 5, 6), "batch": (4, 8, 16)}

    input: Input = Field("packed", description="How a pair is shown to the encoder.")
    scheme: int = Field(
        3,
        ge=1,
        le=4,
        description="The states that `markers` classifies. 1: the summary; 2: that and the "
        "start markers; 3: that and all four markers; 4: the start markers.",
    )
    packing: Literal["entities", "partners"] = Field(
        "entities",
        description="entities: one pass a sentence. partners: one for each first entity.",
    )
    mentions: Literal["auto"] | Mentions | None = Field(
        None,
        description="Whether the encoder sees the words of entities. auto: both ways, until one "
        "trails on held-out notes. Default: auto for packed input, otherwise shown.",
    )
    linear: bool | None = Field(
        None,
        description="Let `fast` settle the plainly unrelated pairs, and blend its answer into "
        "the rest. Default: only for packed input.",
    )
    keep: float = Field(
        0.98, ge=0.5, le=1, description="Share of related pairs that `fast` must pass on."
    )
    balanced: bool = Field(False, description="Give every class the same weight in the loss.")
