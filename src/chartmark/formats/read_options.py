"""Choices about reading that a file cannot settle by itself."""

import io
from dataclasses import dataclass

from chartmark.core import UsageError, unknown_name
from chartmark.tabular.dates import DATE_ORDERS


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
