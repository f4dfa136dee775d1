"""Resolving what a user names: a source of notes, and a schema."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chartmark import formats
from chartmark.core import Document, InputError, LossReport, Progress, Schema, silent
from chartmark.core.schema_file import load_schema as load_toml_schema
from chartmark.formats import ReadOptions
from chartmark.formats.common.overwriting import WasErased
from chartmark.project.sample_weights import marked, marks
from chartmark.runtime import StrPath
from chartmark.store import Store, erasure, is_project, notes, settings

SchemaSource = Schema | StrPath | None
"""A schema, a template's name, a TOML file or a brat `annotation.conf`. None: infer it."""


def read(
    source: StrPath,
    reading: ReadOptions | None = None,
    *,
    loss: LossReport | None = None,
    progress: Progress = silent,
    on_failure: Callable[[InputError], None] | None = None,
    synthetic: bool = True,
) -> Iterator[Document]:
    """Stream the notes of a project, or of a file, a folder or a zip in any supported format.

    A note that cannot be read raises, unless there is an `on_failure` to be told of it.
    Without `synthetic`, text that augmentation made is left out and counted.
    """
    path, loss = Path(source), loss or LossReport()
    found = (
        _stored(path, loss)
        if is_project(path)
        else formats.read(path, reading or ReadOptions(), loss, on_failure=on_failure)
    )
    return counted(found if synthetic else _real(found, loss), "Reading", progress)


def _real(documents: Iterable[Document], loss: LossReport) -> Iterator[Document]:
    for document in documents:
        if document.synthetic:
            loss.add("synthetic note left out: it only serves training, as in train --augment")
        else:
            yield document


def read_some(
    source: StrPath,
    reading: ReadOptions | None = None,
    *,
    loss: LossReport | None = None,
    progress: Progress = silent,
    on_failure: Callable[[InputError], None] | None = None,
    synthetic: bool = True,
) -> Iterator[Document]:
    """Like `read`, but a source with no notes raises, so that it cannot pass for a success."""
    loss = loss or LossReport()
    found = read(
        source, reading, loss=loss, progress=progress, on_failure=on_failure, synthetic=synthetic
    )
    if (first := next(found, None)) is None:
        left_out = f" ({'; '.join(loss.lines())})" if loss.counts else ""
        raise InputError(source, None, f"It holds no notes{left_out}", "Nothing was changed")
    yield first
    yield from found


def _stored(project: Path, loss: LossReport) -> Iterator[Document]:
    with Store(project) as store, store.reading() as db:
        sampled = marks(db)
        for note in notes.every(db):
            loss.add("draft left out: its passage was never confirmed", len(note.drafts))
            yield marked(note, sampled)


def project_settings(source: StrPath) -> settings.Settings | None:
    """The source's settings, if it is a project."""
    if not is_project(Path(source)):
        return None
    with Store(Path(source)) as store, store.reading() as db:
        return settings.load(db)


@contextmanager
def erased_from(source: StrPath) -> Iterator[WasErased | None]:
    """If the source is a project that erased notes: what tells them in an earlier result."""
    if not is_project(Path(source)):
        yield None
        return
    with Store(Path(source)) as store:
        with store.reading() as db:
            any_erased = erasure.has_erased(db)

        def erased(note: Document) -> bool:
            with store.reading() as db:
                return erasure.must_go(db, note)

        yield erased if any_erased else None


def declared(
    source: StrPath, schema: SchemaSource = None, language: str | None = None
) -> tuple[Schema | None, str]:
    """The schema and language that the caller gave, or else those of a project."""
    known = None if schema is None else load_schema(schema)
    if (config := project_settings(source)) is None:
        return known, language or "en"
    return known or config.schema, language or config.language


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
