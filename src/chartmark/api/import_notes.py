"""`import`: adding notes and annotations to a project."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from chartmark.core import (
    ChartmarkError,
    Document,
    LossReport,
    Progress,
    Schema,
    Split,
    infer_schema,
    silent,
)
from chartmark.core.renaming import Renames
from chartmark.core.settings import check_settings
from chartmark.formats import ReadOptions
from chartmark.project import import_corrections
from chartmark.project.import_corrections import Differences
from chartmark.project.label_changes import extend_schema, new_names
from chartmark.project.pseudonyms import IncomingPatients
from chartmark.project.relabelling import LabelChange
from chartmark.project.setups import SETUP_SETTINGS, Setup, read_setup, take_setup
from chartmark.project.sources import counted, read, read_some
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import (
    Connection,
    Store,
    annotations,
    erasure,
    held_out,
    history,
    imports,
    notes,
    settings,
)
from chartmark.store.settings import Settings

Kind = Literal["annotations", "suggestions"]

_BATCH_CHARACTERS = 2_000_000
"""Text written in one transaction: little enough that annotators hardly wait for the file."""


@dataclass(slots=True)
class Imported:
    added: int = 0
    present: int = 0
    """Notes that the project had already."""
    corrected: int = 0
    """Of those, the ones that were given another patient or date."""
    annotated: int = 0
    suggested: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    new_labels: list[str] = field(default_factory=list)
    loss: LossReport = field(default_factory=LossReport)


def import_notes(
    project: StrPath,
    source: StrPath,
    *,
    kind: Kind = "annotations",
    correct: bool = False,
    test_share: float | None = None,
    reading: ReadOptions | None = None,
    author: str | None = None,
    progress: Progress = silent,
) -> Imported:
    """Add the notes of `source`, with its annotations as confirmed work or as suggestions.

    The whole source is checked before anything is written. If writing is interrupted, every note
    is either whole or absent, and the same import again adds the rest. Synthetic notes are left
    out, because the notes that they were made from could land in any split.

    Notes that the project has with another patient or date are refused, unless told to `correct`.
    """
    check_settings(test_share=test_share or 0)
    author, result = author or local_user(), Imported()
    with Store(Path(project)) as store:
        with store.reading() as db:
            given: dict[str, Split] = {}
            differences, arrivals = Differences(reading), IncomingPatients(settings.load(db))
            incoming = counted(read_some(source, reading, synthetic=False), "Checking", progress)
            found = infer_schema(arrivals.watch(db, _checked(db, incoming, given, differences)))
            if (differing := differences.found(db)) and not correct:
                raise import_corrections.refusal(db, differing)
        setup = read_setup(source)
        with store.writing() as db:
            number = _begin(db, setup, found, author, result)
            config = settings.load(db)
            config = config if test_share is None else replace(config, test_share=test_share)
            if differing:
                result.corrected = import_corrections.correct(db, differing, given, config, author)
        # What the source's labels could not have was not checked, whatever this project's can.
        change = LabelChange(setup.known, config.known, Renames()) if setup else None
        incoming = read(source, reading, loss=result.loss, synthetic=False)
        for batch in _batches(counted(incoming, "Importing", progress)):
            with store.writing() as db:
                for document in batch:
                    if config.erasures and (
                        erasure.was_erased(db, document) or arrivals.was_erased(document)
                    ):
                        result.loss.add("note left out: it or its patient was erased")
                        continue
                    if (note := notes.number_of(db, document.id)) is None:
                        note = _add(db, document, given, arrivals, config, result)
                        imports.add(db, number, "note", note)
                    else:
                        result.present += 1
                    if document.entities or document.reviewed:
                        pinned = _pinned(document, found, config.schema)
                        pinned = change.applied(pinned) if change else pinned
                        if part := _annotate(db, note, pinned, kind, config.schema, author, result):
                            imports.add(db, number, part, note)
        with store.writing() as db:
            held_out.withhold_pseudonyms(db)
            detail = {"added": result.added, "annotated": result.annotated, "as": kind}
            history.record(
                db, author, "import", detail, teaches=bool(result.added or result.suggested)
            )
    return result


def _begin(
    db: Connection, setup: Setup | None, found: Schema, author: str, result: Imported
) -> int:
    """Take the source's labels, and note what that changed. Returns the import's number."""
    known, before = settings.load(db).known, settings.values(db)
    if setup:
        take_setup(db, setup, author)
    extend_schema(db, found, author)
    result.new_labels, after = new_names(known, settings.load(db).known), settings.values(db)
    changed = (name for name in SETUP_SETTINGS if before[name] != after[name])
    return imports.begin(db, {name: (before[name], after[name]) for name in changed})


def _batches(documents: Iterator[Document]) -> Iterator[list[Document]]:
    while batch := list(islice(documents, 20)):
        size = sum(len(d.text) + 200 * len(d.entities) + 500 for d in batch)
        yield batch + list(islice(documents, 20 * (_BATCH_CHARACTERS // size)))


def _checked(
    db: Connection, documents: Iterable[Document], given: dict[str, Split], differences: Differences
) -> Iterator[Document]:
    """Refuse what contradicts the project, and collect the splits that the source gives."""
    for document in documents:
        patient = notes.patient_of(document)
        if (number := notes.number_of(db, document.id)) is not None:
            stored = notes.load(db, number).document
            if stored.text != document.text:
                raise ChartmarkError(
                    f"The project already has a note {document.id!r} with other text. Give the "
                    "new note an id of its own. Nothing was imported."
                )
            patient = notes.patient_of(differences.compare(number, stored, document))
        else:
            differences.look_for(db, document)
        if document.split:
            settled = notes.split_of(db, patient) or given.setdefault(patient, document.split)
            if settled != document.split:
                raise ChartmarkError(
                    f"Note {document.id!r} is marked {document.split}, but its patient is in the "
                    f"{settled} split. A patient stays in one split, so that test scores stay "
                    "honest. Correct or remove the split. Nothing was imported."
                )
        yield document


def _add(
    db: Connection,
    document: Document,
    given: dict[str, Split],
    arrivals: IncomingPatients,
    config: Settings,
    result: Imported,
) -> int:
    patient = notes.patient_of(document)
    split = (
        notes.split_of(db, patient) or given.get(patient) or held_out.split_of_twin(db, document)
    )
    split = split or arrivals.split(document, config)
    result.added += 1
    result.splits[split] += 1
    return notes.add(db, document, split, config.seed)


def _annotate(
    db: Connection,
    number: int,
    document: Document,
    kind: Kind,
    schema: Schema,
    author: str,
    result: Imported,
) -> imports.Part | None:
    """Returns what the note was given, if anything."""
    note = notes.load(db, number)
    stored = note.document
    if kind == "suggestions" or document.predicted is not None:
        if stored.split == "test":
            result.loss.add("test note whose suggestions were left out, to keep it blind")
        elif document.entities:
            notes.suggest(db, number, replace(document, reviewed=(), judgements=()))
            result.suggested += 1
            return "suggestions"
    elif not stored.annotated:
        new = replace(document, split=stored.split)
        annotations.save(db, note, new, schema, author, "import")
        result.annotated += 1
        return "annotations"
    elif (note.without_drafts.entities, note.without_drafts.relations) != (
        document.entities,
        document.relations,
    ):
        result.loss.add("note whose annotations were left out: the project has its own for it")
    return None


def _pinned(document: Document, found: Schema, schema: Schema) -> Document:
    """Name what "complete for everything" means today, so that later labels are unknown in it.

    A source that never uses a label was probably not annotated for it. Taking it as complete
    would teach the model that every mention is none.
    """
    used = found if found.entities else schema
    entities, relations = frozenset(used.entity_labels), frozenset(used.relation_labels)
    traits = frozenset(used.attribute_names)

    def pin(names: frozenset[str] | None, today: frozenset[str]) -> frozenset[str]:
        return today if names is None else names

    return replace(
        document,
        reviewed=tuple(
            replace(
                review,
                entities=pin(review.entities, entities),
                relations=pin(review.relations, relations),
                attributes=pin(review.attributes, traits),
            )
            for review in document.reviewed
        ),
        judgements=tuple(
            replace(judged, relations=pin(judged.relations, frozenset(schema.relation_labels)))
            for judged in document.judgements
        ),
    )
