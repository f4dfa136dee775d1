"""Writing text files the same way on every system."""

import re
from pathlib import Path
from typing import IO, Final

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
