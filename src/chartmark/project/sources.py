"""Resolving what a user names: a source of notes, and a schema."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from chartmark import formats
from chartmark.core import Document, LossReport, Progress, Schema, silent
from chartmark.core.schema_file import load_schema as load_toml_schema
from chartmark.formats import ReadOptions

StrPath = str | PathLike[str]
SchemaSource = Schema | StrPath | None
"""A schema, a template's name, a TOML file or a brat `annotation.conf`. None: infer it."""


def read(
    source: StrPath,
    reading: ReadOptions | None = None,
    *,
    loss: LossReport | None = None,
    progress: Progress = silent,
) -> Iterator[Document]:
    """Stream the notes of a file, a folder or a zip in any supported format."""
    return counted(formats.read(Path(source), reading or ReadOptions(), loss), "Reading", progress)


def counted(documents: Iterable[Document], task: str, progress: Progress) -> Iterator[Document]:
    for count, document in enumerate(documents, 1):
        progress(task, count, None)
        yield document


def load_schema(source: Schema | StrPath) -> Schema:
    """Load a template by name, a TOML file or a brat `annotation.conf`."""
    if isinstance(source, Schema):
        return source
    if Path(source).suffix.lower() == ".conf":
        return formats.read_annotation_conf(Path(source))
    return load_toml_schema(source)
