"""`convert`: notes and annotations from one format to another."""

from dataclasses import dataclass
from pathlib import Path

from chartmark import formats
from chartmark.core import LossReport, Progress, infer_schema, silent
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.project.sources import SchemaSource, StrPath, declared, read
from chartmark.store import Store


@dataclass(frozen=True, slots=True)
class Written:
    """How many notes were written, and what could not be kept."""

    documents: int
    loss: LossReport


def convert(
    source: StrPath,
    dest: StrPath,
    to: str,
    *,
    schema: SchemaSource = None,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write the notes of `source` to `dest` in the format named by `to`."""
    target, loss = formats.FORMATS[to], LossReport()
    formats.check_destination(
        Path(dest), folder=target.folder, overwrite=overwrite, source=Path(source)
    )
    known, _ = declared(source, schema)
    if known is None and target.holds.entities and not target.holds.lossless:
        # Only the whole source shows which labels a note must cover to count as fully reviewed.
        known = infer_schema(read(source, reading, progress=progress))
    count = formats.write(
        read(source, reading, loss=loss, progress=progress),
        Path(dest),
        to,
        schema=known,
        overwrite=overwrite,
        loss=loss,
        options=writing,
        source=Path(source),
    )
    return Written(count, loss)


def export(
    project: StrPath,
    dest: StrPath,
    to: str = "jsonl",
    *,
    writing: WriteOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write a project's notes with the work done on them. Suggestions are never included."""
    Store(Path(project)).close()  # Refuses anything but a project.
    return convert(project, dest, to, writing=writing, overwrite=overwrite, progress=progress)
