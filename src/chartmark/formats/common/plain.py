"""Writing text files the same way on every system."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Final

from chartmark.core import Span

_SPACES: Final = re.compile(r"\s+")
_BREAKS: Final = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")


def create(path: Path) -> IO[str]:
    # Without newline="", Windows would turn "\n" into "\r\n" and move every offset.
    return path.open("w", encoding="utf-8", newline="")


def save(path: Path, text: str) -> None:
    with create(path) as file:
        file.write(text)


def one_line(text: str) -> str:
    """The text with a space for each tab or line break, so that offsets stay right."""
    return _BREAKS.sub(" ", text)


def split_at_breaks(spans: Iterable[Span], text: str) -> list[Span]:
    """The ranges without their tabs and line breaks, or the spaces around those."""
    parts = []
    for start, end in spans:
        for gap in _SPACES.finditer(text, start, end):
            if _BREAKS.search(gap[0]):
                parts.append((start, gap.start()))
                start = gap.end()
        parts.append((start, end))
    return [(start, end) for start, end in parts if start < end]


def join_over_breaks(spans: Iterable[Span], text: str) -> tuple[Span, ...]:
    """The ranges, joined wherever only a tab or a line break parts them."""
    joined: list[Span] = []
    for start, end in spans:
        gap = text[joined[-1][1] : start] if joined else ""
        joined.append((joined.pop()[0] if gap.isspace() and _BREAKS.search(gap) else start, end))
    return tuple(joined)
