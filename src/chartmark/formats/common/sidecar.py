"""The file that keeps, beside an export, what the format cannot say about each note.

Each line is a JSON object for one note. In a folder it names the note's file. Beside a single
file it gives the note's position there, with a checksum that shows if the notes have moved.
Beside a table of pairs, whose rows may be shuffled, it gives the file name that they have.

An export of a project has one line more, the first, with its labels and guidelines.
"""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from chartmark.core import LAYERS, Document, InputError, InvalidValueError, LossReport, Review
from chartmark.core.fields import Record
from chartmark.core.records import PROJECT, SYNTHETIC, document_from_record, document_to_record
from chartmark.formats.common.base import Capabilities, Format
from chartmark.formats.common.json_stream import json_line, json_lines, readable_lines
from chartmark.formats.common.marks import MARKS
from chartmark.formats.common.options import ReadOptions
from chartmark.formats.common.source import BOM, SourceFile, open_source

SIDECAR: Final = "chartmark.meta"

_DETAILS: Final = ("patient", "date", "split", "predicted", "meta", SYNTHETIC)
_FIELDS: Final = {SYNTHETIC: "synthetic"}
"""The field of a document, where its name is not the key's."""


def sidecar_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.{SIDECAR}")


def find_sidecar(file: SourceFile) -> SourceFile | None:
    """The one beside a file of many notes."""
    return file.source.find(file.folder, f"{file.path.removeprefix(file.folder)}.{SIDECAR}")


def project_record(path: Path) -> object:
    """What the export of a project says of that: in a sidecar, or in the first note of JSONL."""
    with open_source(path, ReadOptions(), LossReport()) as source:
        beside = source.find("", f"{source.named}.{SIDECAR}") if source.named else None
        sidecars = (source.file(name) for name in source.paths() if name.endswith(SIDECAR))
        notes = (source.file(name) for name in source.paths() if name.lower().endswith(".jsonl"))
        for file in filter(None, (beside, next(sidecars, None), next(notes, None))):
            with suppress(InputError):  # Reading the notes reports it.
                _, first = next(readable_lines(file), (0, None))
                if isinstance(first, dict) and PROJECT in first:
                    return first[PROJECT]
    return None


def fold_in_project(jsonl: Path) -> None:
    """Move what a sidecar says of the project into the first note of a private JSONL file."""
    record, draft = project_record(jsonl), sidecar_beside(jsonl)
    with jsonl.open("rb") as old, draft.open("wb") as new:
        if first := old.readline():
            new.write(json_line(json.loads(first) | {PROJECT: record}).encode())
        shutil.copyfileobj(old, new)
    draft.replace(jsonl)


def checksum(text: str) -> int:
    """Blind to spacing, which some formats change."""
    return zlib.crc32("".join(text.split()).replace(BOM, "").encode())


def describe(document: Document, name: str | None, holds: Capabilities) -> Record:
    """What would be lost of a fitted note that reads back with the id `name`."""
    record = document_to_record(Document(document.id, "", **_fields(document, _DETAILS)))
    entry: Record = {key: record[key] for key in _DETAILS if key in record}
    if document.id != name:
        entry["id"] = document.id
    for review in document.reviewed:
        scope = {key: getattr(review, key) for key in LAYERS}
        if limits := {key: sorted(names) for key, names in scope.items() if names is not None}:
            entry["complete_for"] = limits
    if not holds.symmetry and (labels := {r.label for r in document.relations if r.symmetric}):
        entry["symmetric"] = sorted(labels)
    return entry


def _fields(document: Document, keys: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(document, name) for name in (_FIELDS.get(key, key) for key in keys)}


class Sidecars:
    """Reads files, giving their documents back what their sidecars kept."""

    def __init__(self) -> None:
        self._folders: dict[str, tuple[SourceFile, dict[str, tuple[int, Record]]] | None] = {}

    def read(self, file: SourceFile, chosen: Format) -> Iterator[Document]:
        documents = chosen.read(file)
        if not chosen.holds.needs_sidecar:
            return documents
        return (_by_marks(document, file) for document in self._restore(documents, file, chosen))

    def _restore(
        self, documents: Iterator[Document], file: SourceFile, chosen: Format
    ) -> Iterator[Document]:
        if not chosen.folder:
            beside = find_sidecar(file)
            restore = _by_name if chosen.holds.pairs else _by_position
            return restore(documents, beside) if beside else documents
        if file.folder not in self._folders:
            found = file.source.find(file.folder, SIDECAR)
            self._folders[file.folder] = (found, by_file(found)) if found else None
        if (known := self._folders[file.folder]) and file.stem in known[1]:
            sidecar, (line, entry) = known[0], known[1][file.stem]
            return (_restored(document, entry, sidecar, line) for document in documents)
        return documents


def by_file(sidecar: SourceFile) -> dict[str, tuple[int, Record]]:
    """The entries of a folder's sidecar, with their line numbers, by the stem of their file."""
    return {entry["file"]: (line, entry) for line, entry in _entries(sidecar, "file", str)}


def _entries(sidecar: SourceFile, key: str, kind: type) -> Iterator[tuple[int, Record]]:
    for line, entry in json_lines(sidecar, "utf-8"):
        if isinstance(entry, dict) and PROJECT in entry:
            continue
        if not isinstance(entry, dict) or not isinstance(entry.get(key), kind):
            raise sidecar.error(line, f'This entry has no "{key}"', "Export the notes again")
        yield line, entry


def _by_name(documents: Iterator[Document], sidecar: SourceFile) -> Iterator[Document]:
    entries = by_file(sidecar)
    for document in documents:
        line, entry = entries.get(document.id, (0, None))
        yield _restored(document, entry, sidecar, line) if entry else document


def _by_position(documents: Iterator[Document], sidecar: SourceFile) -> Iterator[Document]:
    entries = _entries(sidecar, "position", int)
    line, entry = next(entries, (0, None))
    for position, document in enumerate(documents, 1):
        if entry is None or entry["position"] != position:
            yield document
        elif entry.get("checksum") == checksum(document.text):
            yield _restored(document, entry, sidecar, line)
            line, entry = next(entries, (0, None))
        else:
            break
    if entry is not None:
        raise sidecar.error(
            line,
            f"Note {entry['position']} of the file beside this was edited, moved or removed",
            "Export again, or delete this file to read the notes without their ids, patients, "
            "dates and splits",
        )


def _by_marks(document: Document, file: SourceFile) -> Document:
    """The marks in the note's own file count where no sidecar has an entry for it."""
    entry = {MARKS[key]: value for key, value in document.meta.items() if key in MARKS}
    return _restored(document, entry, file, None) if entry else document


def _restored(document: Document, entry: Record, sidecar: SourceFile, line: int | None) -> Document:
    try:
        given = {key: entry[key] for key in ("id", *_DETAILS) if key in entry}
        parsed = document_from_record({"id": document.id, "text": ""} | given)
        meta = {key: value for key, value in document.meta.items() if key not in MARKS}
        changes: dict[str, Any] = {"meta": meta} | _fields(parsed, given)
        if parsed.predicted is not None:
            changes["reviewed"] = changes["judgements"] = ()
        elif limits := entry.get("complete_for"):
            changes["reviewed"] = tuple(_limited(review, limits) for review in document.reviewed)
        if labels := entry.get("symmetric"):
            relations = (
                replace(r, symmetric=True) if r.label in labels else r for r in document.relations
            )
            changes["relations"] = tuple({r.key: r for r in relations}.values())
        return replace(document, **changes)
    except InvalidValueError as error:
        raise sidecar.error(line, str(error)) from None
    except (AttributeError, TypeError):
        raise sidecar.error(line, "This entry is malformed", "Export the notes again") from None


def _limited(review: Review, limits: Record) -> Review:
    free = [key for key in LAYERS if getattr(review, key) is None]
    names: dict[str, Any] = {key: frozenset(limits[key]) for key in limits.keys() & free}
    return replace(review, **names)
