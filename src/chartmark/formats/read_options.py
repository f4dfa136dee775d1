"""Choices about reading that a file cannot settle by itself."""

import io
from dataclasses import dataclass

from chartmark.core import UsageError


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Without a `format`, each file's is recognised from its extension and content."""

    format: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise UsageError(
                f"Unknown encoding {self.encoding!r}. Common ones are utf-8, cp1252 and utf-16."
            ) from None
