"""What every relation model provides."""

from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import Field

from chartmark.core.choices import MAX_DISTANCE
from chartmark.options import Options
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


class RelationModel(Protocol):
    Options: ClassVar[type[RelationOptions]]

    threshold: float
    """A pair gets its likeliest relation when that class's probability is at least this."""

    def __init__(self, classes: PairClasses, options: Any, seed: int) -> None: ...

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        """Learn from these pairs alone. `possible` (pairs, classes) marks the classes that each
        may have: one where it is known, several where it was checked for only some labels.
        """

    def probabilities(self, pairs: Pairs) -> Floats:
        """(pairs, classes). Rows sum to 1, and are 0 where the schema forbids a class."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...
