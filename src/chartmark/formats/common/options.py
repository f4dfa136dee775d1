"""Choices about reading and writing that a file cannot settle by itself."""

import io
from dataclasses import dataclass, field
from typing import Final

from chartmark.core import UsageError, unknown_name
from chartmark.core.settings import MAX_DISTANCE
from chartmark.distant.concepts import Concept
from chartmark.tabular.dates import DATE_ORDERS

TAG_SCHEMES: Final = ("iob2", "iob1", "bioes", "bilou")
TABLE_FORMATS: Final = ("csv", "parquet", "xlsx")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Without a `format`, each file's is recognised from its extension and content.

    The columns are those of a table, or the keys of JSONL records. One left as None is recognised
    by its name, and "none" goes without it.
    """

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    id_column: str | None = None
    patient_column: str | None = None
    date_column: str | None = None
    line_column: str | None = None
    """Numbers the rows of a note that is spread over several."""
    date_order: str | None = None
    """How to read a date such as 03/04/2021: "dmy", "mdy" or "ymd"."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise unknown_name("date order", str(self.date_order), DATE_ORDERS)
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError):
            raise UsageError(
                f"Unknown encoding {self.encoding!r}. Common ones are utf-8, cp1252 and utf-16."
            ) from None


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
