"""`convert`: notes and annotations from one format to another."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chartmark import formats
from chartmark.core import Document, LossReport, Progress, Schema, infer_schema, silent
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.formats.writing import check_options
from chartmark.project.exportable import cut_down, exportable_schema
from chartmark.project.setups import setup_record
from chartmark.project.sources import (
    SchemaSource,
    StrPath,
    declared,
    erased_from,
    project_settings,
    read,
    read_some,
)
from chartmark.store import Store, is_project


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
    # A project without notes is exported as it stands; a file without any is a mistake.
    reader = partial(read if is_project(Path(source)) else read_some, source, reading)
    check_export(source, dest, to, writing, overwrite)
    return write_notes(
        lambda loss: reader(loss=loss, progress=progress),
        source,
        dest,
        to,
        known=declared(source, schema)[0],
        writing=writing,
        overwrite=overwrite,
    )


def check_export(
    source: StrPath, dest: StrPath, to: str, writing: WriteOptions | None, overwrite: bool
) -> None:
    """Refuse, before any work is done, what `write_notes` could not write."""
    folder = formats.FORMATS[to].folder
    formats.check_destination(Path(dest), folder=folder, overwrite=overwrite, source=Path(source))
    check_options(Path(dest), to, writing)


def write_notes(
    notes: Callable[[LossReport], Iterable[Document]],
    source: StrPath,
    dest: StrPath,
    to: str,
    *,
    known: Schema | None,
    writing: WriteOptions | None,
    overwrite: bool,
) -> Written:
    """Write notes that come from `source`. Each call of `notes` gives them from the first."""
    target, loss = formats.FORMATS[to], LossReport()
    documents = notes(loss)
    config = project_settings(source)
    if config and not target.holds.readable:
        documents = map(config.in_use, documents)
    whole_notes_only = target.holds.entities and not (target.holds.lossless or target.holds.pairs)
    if whole_notes_only and known and config:
        known = exportable_schema(Path(source), known, loss)
        documents = (cut_down(note, known, loss) for note in documents)
        writing = replace(writing or WriteOptions(), distance=config.distance)
    elif whole_notes_only and known is None:
        # Only the whole source shows which labels a note must cover to count as fully reviewed.
        known = infer_schema(notes(LossReport()))
    with erased_from(source) as erased:
        count = formats.write(
            documents,
            Path(dest),
            to,
            schema=known,
            overwrite=overwrite,
            loss=loss,
            options=writing,
            source=Path(source),
            project=setup_record(config) if config else None,
            erased=erased,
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
    """Write a project's notes with the confirmed work on them: no drafts, no suggestions."""
    Store(Path(project)).close()  # Refuses anything but a project.
    return convert(project, dest, to, writing=writing, overwrite=overwrite, progress=progress)
