"""Choices about reading and writing that a file cannot settle by itself."""

import io
from dataclasses import dataclass
from typing import Final

from chartmark.core import UsageError, unknown_name

TAG_SCHEMES: Final = ("iob2", "iob1", "bioes", "bilou")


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


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """`tags` is the tag scheme of CoNLL files."""

    tags: str = TAG_SCHEMES[0]

    def __post_init__(self) -> None:
        if self.tags not in TAG_SCHEMES:
            raise unknown_name("tag scheme", self.tags, TAG_SCHEMES)
