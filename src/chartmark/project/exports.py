"""Writing a source's notes, with no more than it can truthfully say in the chosen format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from chartmark import formats
from chartmark.core import Document, LossReport, Schema, infer_schema
from chartmark.formats import WriteOptions
from chartmark.formats.common.whole_review import complete_for
from chartmark.formats.common.writing import check_options
from chartmark.project.setups import setup_record
from chartmark.project.sources import erased_from, project_settings
from chartmark.runtime import StrPath
from chartmark.runtime.outputs import check_destination
from chartmark.store import Store, notes


@dataclass(frozen=True, slots=True)
class Written:
    """How many notes were written, and what could not be kept."""

    documents: int
    loss: LossReport


def check_export(
    source: StrPath, dest: StrPath, to: str, writing: WriteOptions | None, overwrite: bool
) -> None:
    """Refuse, before any work is done, what `write_notes` could not write."""
    folder = formats.FORMATS[to].folder
    check_destination(Path(dest), folder=folder, overwrite=overwrite, source=Path(source))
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


def exportable_schema(project: Path, schema: Schema, loss: LossReport) -> Schema:
    """The schema less the entity labels that no whole note was reviewed for.

    Otherwise a label added yesterday would make every note incomplete, and none would keep its
    annotations.
    """
    missing, any_whole = list(schema.entity_labels), False
    with Store(project) as store, store.reading() as db:
        for number in notes.worked_on(db):
            note = notes.load(db, number).document
            if Schema().fully_reviewed(note):
                any_whole, missing = True, _unreviewed(note, missing)
            if not missing:
                return schema
    narrower = schema.without(missing, (), ())
    if not (any_whole and narrower.entities):
        return schema
    listed = ", ".join(missing)
    loss.add(f"label left out, as no whole note was reviewed for it ({listed})", len(missing))
    return narrower


def cut_down(note: Document, schema: Schema, loss: LossReport) -> Document:
    """The note with this schema's names alone. Says what it lacks, if it was read to the end."""

    def size(document: Document) -> int:
        own = (e for e in document.entities if e.label in schema.entity_labels)
        return (
            len(document.entities) + len(document.relations) + sum(len(e.attributes) for e in own)
        )

    kept = schema.trim(note)
    loss.add("annotation dropped: its label is retired or left out", size(note) - size(kept))
    read = not Schema(schema.entities).fully_reviewed(note) and Schema().fully_reviewed(note)
    if read and (lacking := ", ".join(_unreviewed(note, schema.entity_labels))):
        loss.add(f"note not yet reviewed for {lacking}; only --to jsonl keeps its annotations")
    return kept


def _unreviewed(note: Document, labels: Iterable[str]) -> list[str]:
    return [label for label in labels if not complete_for(note, "entities", label)]
