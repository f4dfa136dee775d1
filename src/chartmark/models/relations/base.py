"""What every relation model provides."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, cast

import numpy as np
from pydantic import Field

from chartmark.core.options import Options
from chartmark.core.settings import MAX_DISTANCE
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats


class RelationOptions(Options):
    distance: int | None = Field(
        None,
        ge=0,
        le=MAX_DISTANCE,
        description="Most sentence boundaries between related entities. "
        "Default: the fewest that cover nearly all training relations.",
    )
    labelling: Literal["multi-class", "binary", "per-type"] = Field(
        "multi-class",
        description="binary: related or not, with the label taken from the entities' labels. "
        "per-type: a binary model for each relation label.",
    )
    distance_specific: bool = Field(False, description="A model for each sentence distance.")


class ParserOptions(RelationOptions):
    UNPARSED: ClassVar[str]

    parser: str | None = Field(
        None, min_length=1, description="An installed spaCy model, or its folder."
    )

    def omissions(self) -> list[str]:
        return [] if self.parser else [f"{self.UNPARSED} (no spaCy model was named with parser=)"]


class PairClassifier(Protocol):
    """A relation model, or an arrangement of several."""

    @property
    def threshold(self) -> float:
        """A pair gets its likeliest relation when that class's probability is at least this."""

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        """Learn from these pairs alone. `possible` (pairs, classes) marks the classes that each
        may have: one where it is known, several where it was checked for only some labels.
        """

    def probabilities(self, pairs: Pairs) -> Floats:
        """(pairs, classes). Rows sum to 1, and are 0 where the schema forbids a class."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


class PairSampler(Protocol):
    """What a model adds to give samples of its own. Any other gets a bootstrap committee."""

    def samples(self, pairs: Pairs, count: int) -> Floats:
        """(count, pairs, classes)."""


def sampler(model: PairClassifier) -> PairSampler:
    """For a caller that knows the model, or each one in an arrangement, to give samples."""
    return cast(PairSampler, model)


class RelationModel(PairClassifier, Protocol):
    Options: ClassVar[type[RelationOptions]]

    def __init__(self, classes: PairClasses, options: Any, seed: int) -> None: ...


def telling(pairs: Pairs, possible: Bools) -> tuple[Pairs, Bools]:
    """The pairs whose answer rules out some class that the schema allows, and leaves another."""
    allowed = pairs.allowed
    possible = possible & allowed
    rows = np.flatnonzero(possible.any(axis=1) & (possible != allowed).any(axis=1))
    return pairs.take(rows), possible[rows]
