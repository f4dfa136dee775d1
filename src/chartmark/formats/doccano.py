"""doccano's JSONL, with or without relations. Offsets count UTF-16 units."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Final

from chartmark.core import Document, InvalidValueError, fields
from chartmark.core.fields import Record
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.details import ID_KEYS, with_details
from chartmark.formats.common.draft import Draft, as_predicted, without_layers
from chartmark.formats.common.json_stream import first_records, json_line, records
from chartmark.formats.common.marks import marks
from chartmark.formats.common.offsets import Offsets
from chartmark.formats.common.plain import create
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.versions import NoteVersion, Standing, VersionReader

_MARK: Final = "chartmark_state"
"""doccano cannot tell confirmed from predicted, but hands back the keys that it was given.

This one holds a checksum of the annotations as written, and then `confirmed`, `unannotated`
or `predicted:MODEL`. It applies until somebody changes them.
"""
_SPAN_KEYS: Final = ("start_offset", "end_offset", "label")
_USED: Final = {"id", "text", "data", "label", "labels", "entities", "relations", "Comments", _MARK}


def _text(record: Record) -> str:
    return fields.text(record, "data" if "data" in record and "text" not in record else "text")


def _spans(record: Record) -> list[Record]:
    spans = []
    for key in ("entities", "label", "labels"):
        for item in fields.values(record, key):
            if isinstance(item, list) and len(item) == len(_SPAN_KEYS):
                spans.append(dict(zip(_SPAN_KEYS, item, strict=True)))
            elif isinstance(item, dict):
                spans.append(item)
            elif not isinstance(item, str):
                raise InvalidValueError(f'Each item of "{key}" must be [start, end, label].')
    return spans


def _checksum(record: Record) -> str:
    """Blind to ids and order, which doccano changes."""
    spans = _spans(record)
    facts = [[fields.name(span, key) for key in _SPAN_KEYS] for span in spans]
    by_id = {fields.name(span, "id"): fact for span, fact in zip(spans, facts, strict=True)}
    for link in fields.objects(record, "relations"):
        ends = [by_id.get(fields.name(link, key), []) for key in ("from_id", "to_id")]
        facts.append([fields.name(link, "type"), *ends[0], *ends[1]])
    return f"{zlib.crc32(json.dumps(sorted(facts)).encode()):08x}"


def _as_written(record: Record) -> str:
    """The state that chartmark gave the note, if nobody has changed it since."""
    checksum, _, state = fields.name(record, _MARK).partition(" ")
    return state if checksum and checksum == _checksum(record) else ""


def _state(record: Record, written: str) -> tuple[Standing, str]:
    if written.startswith("predicted:"):
        return Standing.PREDICTED, written.removeprefix("predicted:")
    if written == "confirmed":
        return Standing.CONFIRMED, ""
    # An export lists the notes that nobody opened too, with no spans.
    return Standing.CONFIRMED if _spans(record) else Standing.UNANNOTATED, ""


def _version(value: Any) -> NoteVersion:
    record = fields.an_object(value)
    id_ = fields.name(record, "id")
    note = [id_, _text(record)] if id_ else None
    return NoteVersion(note, _state(record, _as_written(record))[0])


def _document(record: Record, file: SourceFile, line: int | None, default_id: str) -> Document:
    text, written = _text(record), _as_written(record)
    draft = Draft(file, ours=bool(written))
    offsets = Offsets(text, "UTF-16 units")
    for number, item in enumerate(_spans(record)):
        span = offsets.span(fields.whole(item, "start_offset"), fields.whole(item, "end_offset"))
        id_ = fields.name(item, "id") or f"#{number}"
        draft.entity(line, id_, draft.label(fields.name(item, "label"), "entity"), [span], None)
    for item in fields.objects(record, "relations"):
        label = draft.label(fields.name(item, "type"), "relation")
        draft.relation(line, label, fields.name(item, "from_id"), fields.name(item, "to_id"), False)
    classes = sum(isinstance(label, str) for label in fields.values(record, "label"))
    file.loss.add("label of a whole note ignored", classes)
    file.loss.add("comment ignored", len(fields.values(record, "Comments")))
    document = draft.document(fields.name(record, *ID_KEYS) or default_id, text)
    document = with_details(without_layers(document, "attributes"), record, _USED, file)
    standing, model = _state(record, written)
    if standing is Standing.UNANNOTATED:
        file.loss.add("note with no spans read as unannotated", _MARK not in record)
        return document.bare()
    if standing is Standing.PREDICTED:
        return as_predicted(document, model, file)
    return document if "relations" in record else without_layers(document, "relations")


def _record(document: Document) -> Record:
    units = Offsets(document.text, "UTF-16 units").to_units
    ids = {entity.key: number for number, entity in enumerate(document.entities, 1)}
    record: Record = {"id": document.id, "text": document.text}
    record["entities"] = [
        {"id": n, "label": e.label, "start_offset": units(e.start), "end_offset": units(e.end)}
        for n, e in enumerate(document.entities, 1)
    ]
    record["relations"] = [
        {"id": number, "from_id": ids[r.head.key], "to_id": ids[r.tail.key], "type": r.label}
        for number, r in enumerate(document.relations, 1)
    ]
    state = "confirmed" if document.reviewed else "unannotated"
    if document.predicted is not None:
        state = f"predicted:{document.predicted}"
    return record | marks(document, predicted=False) | {_MARK: f"{_checksum(record)} {state}"}


def _is_span(item: object) -> bool:
    if isinstance(item, list):
        return list(map(type, item)) == [int, int, str]
    return isinstance(item, dict) and "start_offset" in item


def _shows(record: Record) -> bool:
    if "text" not in record and not isinstance(record.get("data"), str):
        return False
    lists = [v for key in ("entities", "label", "labels") if isinstance(v := record.get(key), list)]
    exported = _MARK in record or isinstance(record.get("Comments"), list)
    return bool(lists) and (exported or any(_is_span(items[0]) for items in lists if items))


_READER: Final = VersionReader(records, _version, _document)


class Doccano:
    suffixes = (".jsonl", ".json", ".ndjson")
    folder = False
    holds = Capabilities(
        overlap=True, relations=True, direction=True, spaced_names=True, unannotated=True
    )

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if any(map(_shows, first_records(file))) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        return _READER.read(file, self)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.writelines(json_line(_record(document)) for document in documents)


FORMAT: Format = Doccano()
