"""What any part may ask of the computer that it runs on: processes, files, plug-ins, extras."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

StrPath = str | PathLike[str]


def as_paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    """Where a user may name one file or several."""
    return list(map(Path, [given] if isinstance(given, str | PathLike) else given))
