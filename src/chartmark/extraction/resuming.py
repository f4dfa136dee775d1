"""Deciding whether a run starts afresh, goes on from an interruption or adds to a result."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from chartmark import formats
from chartmark.core import ChartmarkError, Document, Schema
from chartmark.core.records import document_to_record
from chartmark.distant.concepts import Concept
from chartmark.extraction.batches import Extraction, Outcome
from chartmark.extraction.journal import NoteJournal
from chartmark.formats.common.options import WriteOptions
from chartmark.formats.common.writing import encode
from chartmark.runtime.outputs import is_empty

PUBLISHING: Final = "publishing"
"""The state of a journal while the destination may hold any part of the new output."""
FINISHED: Final = "finished"

_AFRESH: Final = "or pass --overwrite to start afresh"


def digest(note: Document, job: Extraction) -> bytes:
    """Changes whenever the note's piece could."""
    record = document_to_record(note if job.confirmed else note.bare())
    if job.given_entities:
        record["given"] = [(e.label, e.fragments, e.attributes, e.code) for e in note.entities]
    return hashlib.sha256(json.dumps(record).encode()).digest()[:16]


def start(
    journal: NoteJournal,
    job: Extraction,
    out: Path,
    schema: Schema,
    *,
    update: bool,
    overwrite: bool,
) -> None:
    """Make the journal hold just what this run may reuse, or refuse and change nothing."""
    settings: dict[str, Any] = {
        "model": job.version,
        "--to": job.to,
        "--given-entities": job.given_entities,
        "--update": update,
    }
    earlier, finished = journal.fact("settings"), journal.fact("state") == FINISHED
    adding = update and out.exists() and not is_empty(out)
    if earlier and finished and adding:
        _refuse_change(earlier | {"--update": True}, settings, f"{out} was made")
        journal.record(settings=settings, state=None)
    elif earlier and not finished and (earlier == settings or not overwrite):
        _refuse_change(earlier, settings, f"An interrupted run on {out} was started")
    else:
        journal.clear()
        if adding:
            _read_back(journal, job, out, schema)
        journal.keep(settings=settings)
    journal.relist()


def carry_options(journal: NoteJournal, given: WriteOptions | None) -> WriteOptions:
    """The earlier result's choices wherever an update makes none, so its tables stay alike."""
    given = given or WriteOptions()
    if not (earlier := journal.fact("writing")):
        return given
    concepts = (Concept(**row | {"terms": tuple(row["terms"])}) for row in earlier["concepts"])
    return replace(
        given,
        table_format=given.table_format or earlier["table_format"],
        concepts=given.concepts or tuple(concepts),
        denied_by=given.denied_by or tuple(earlier["denied_by"]),
    )


def _refuse_change(earlier: dict[str, Any], settings: dict[str, Any], subject: str) -> None:
    for name, old in earlier.items():
        if old == settings[name]:
            continue
        if name == "model":
            how = f"with another model ({old}, not {settings[name]})"
        elif isinstance(old, bool):
            how = f"{'with' if old else 'without'} {name}"
        else:
            how = f"with {name} {old}"
        raise ChartmarkError(f"{subject} {how}. Run it the same way, {_AFRESH}.")


def _read_back(journal: NoteJournal, job: Extraction, out: Path, schema: Schema) -> None:
    """Take an earlier result as its own record."""
    holds = formats.FORMATS[job.to].holds
    if not holds.readable:
        raise ChartmarkError(
            f"{out} cannot be updated without {out.name}.chartmark-journal beside it. "
            f"Put that file back, {_AFRESH}."
        )
    for note in formats.read(out, formats.ReadOptions(format=job.to)):
        if note.predicted is None:
            raise ChartmarkError(f"{out} holds notes that extract did not write. Name another.")
        if note.predicted != job.version:
            _refuse_change({"model": note.predicted}, {"model": job.version}, f"{out} was made")
        # A model scores every entity that it finds.
        if holds.lossless and any(entity.score is None for entity in note.entities):
            name = "--given-entities"
            _refuse_change({name: True}, {name: job.given_entities}, f"{out} was made")
        journal.enlist(note.id)
        journal.add([Outcome(note.id, digest(note, job), encode(job.to, note, note, schema))])
