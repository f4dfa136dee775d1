"""`export`: a project's notes with the confirmed work on them."""

from pathlib import Path

from chartmark.api.convert import convert
from chartmark.core import Progress, silent
from chartmark.formats import WriteOptions
from chartmark.project.exports import Written
from chartmark.runtime import StrPath
from chartmark.store import Store


def export(
    project: StrPath,
    dest: StrPath,
    to: str = "jsonl",
    *,
    writing: WriteOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write a project's notes with the confirmed work on them: no drafts, no suggestions."""
    Store(Path(project)).close()  # Refuses anything but a project.
    return convert(project, dest, to, writing=writing, overwrite=overwrite, progress=progress)
