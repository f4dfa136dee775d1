"""`convert`: notes and annotations from one format to another."""

from functools import partial
from pathlib import Path

from chartmark.core import Progress, silent
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.project.exports import Written, check_export, write_notes
from chartmark.project.sources import SchemaSource, declared, read, read_some
from chartmark.runtime import StrPath
from chartmark.store import is_project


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
