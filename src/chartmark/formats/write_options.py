"""Choices about how a format is written."""

from dataclasses import dataclass
from typing import Final

from chartmark.core import unknown_name

TAG_SCHEMES: Final = ("iob2", "iob1", "bioes", "bilou")


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """`tags` is the tag scheme of CoNLL files."""

    tags: str = TAG_SCHEMES[0]

    def __post_init__(self) -> None:
        if self.tags not in TAG_SCHEMES:
            raise unknown_name("tag scheme", self.tags, TAG_SCHEMES)
