"""Choices about how a format is written."""

from dataclasses import dataclass, field
from typing import Final

from chartmark.core import UsageError, unknown_name
from chartmark.core.choices import MAX_DISTANCE

TAG_SCHEMES: Final = ("iob2", "iob1", "bioes", "bilou")
TABLE_FORMATS: Final = ("csv", "parquet", "xlsx")


@dataclass(frozen=True, slots=True)
class Concept:
    """What mentions of these terms mean. With a `label`, only mentions that have it."""

    name: str
    terms: tuple[str, ...] = ()
    group: str | None = None
    code: str | None = None
    label: str | None = None
    omop_id: int | None = None


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """`tags` is the tag scheme of CoNLL files and `distance` says which pairs are candidates.

    The rest are for `tables` and `omop`.
    """

    tags: str = TAG_SCHEMES[0]
    table_format: str | None = None
    concepts: tuple[Concept, ...] = field(default=(), repr=False)
    """As `read_concepts` gives them."""
    denied_by: tuple[str, ...] = ()
    """Each NAME or NAME=VALUE that denies a finding. With none, the names themselves decide."""
    distance: int | None = None
    """Sentence boundaries that a pair may cross. None: enough for nearly every relation."""

    def __post_init__(self) -> None:
        if self.tags not in TAG_SCHEMES:
            raise unknown_name("tag scheme", self.tags, TAG_SCHEMES)
        if self.distance not in (None, *range(MAX_DISTANCE + 1)):
            raise UsageError(f"The sentence distance must be from 0 to {MAX_DISTANCE}.")
        if self.table_kind not in TABLE_FORMATS:
            raise unknown_name("table format", self.table_kind, TABLE_FORMATS)
        if not isinstance(self.concepts, tuple | list):
            raise UsageError("Give concepts=chartmark.read_concepts(FILE), not the file's name.")
        if isinstance(self.denied_by, str):
            object.__setattr__(self, "denied_by", (self.denied_by,))

    @property
    def table_kind(self) -> str:
        """The table format that was chosen, or else CSV."""
        return self.table_format or TABLE_FORMATS[0]
