"""Checked access to the JSON records of other tools. Messages name keys, never values."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Final

from chartmark.core import Document, InvalidValueError
from chartmark.core.record_values import Record, whole_text
from chartmark.core.records import document_from_record
from chartmark.formats.source import SourceFile

ID_KEYS: Final = ("note_id", "doc_id", "document_id", "id")
_PATIENT_KEYS: Final = ("patient", "patient_id", "person_id", "subject_id")


def _wrong(key: str, expected: str) -> InvalidValueError:
    return InvalidValueError(f'"{key}" is missing, or is not {expected}.')


def an_object(value: object, key: str = "the record") -> Record:
    if not isinstance(value, dict):
        raise InvalidValueError(f"Expected a JSON object as {key}.")
    return value


def part(record: Record, key: str) -> Record:
    return an_object(record.get(key) or {}, f'"{key}"')


def values(record: Record, key: str) -> list[Any]:
    found = record.get(key) or []
    if not isinstance(found, list):
        raise _wrong(key, "a list")
    return found


def objects(record: Record, key: str) -> list[Record]:
    return [an_object(item, f'each item of "{key}"') for item in values(record, key)]


def text(record: Record, key: str) -> str:
    found = record.get(key)
    if not isinstance(found, str):
        raise _wrong(key, "text")
    return whole_text(found, key)


def name(record: Record, *keys: str) -> str:
    """The text or number under the first of these keys that has one, or nothing."""
    for key in keys:
        found = record.get(key)
        if isinstance(found, int | float):
            return str(int(found) if type(found) is float and found.is_integer() else found).lower()
        if found:
            return text(record, key)
    return ""


def whole(record: Record, key: str) -> int:
    found = name(record, key)
    if not (found.isdecimal() and len(found) < 13):
        raise _wrong(key, "a whole number from 0 up")
    return int(found)


def score(record: Record) -> float | None:
    found = record.get("score")
    return found if isinstance(found, int | float) and -math.inf < found < math.inf else None


def with_details(
    document: Document, fields: Record, used: Collection[str], file: SourceFile
) -> Document:
    """The note with the fields that the tool carried along for its user."""
    meta = {key: value for key, value in fields.items() if key not in used and value != []}
    patient = next((meta.pop(key) for key in _PATIENT_KEYS if name(meta, key)), None)
    record = {"id": document.id, "text": "", "patient": patient, "meta": meta}
    given = document_from_record(record, file.loss)
    return replace(document, patient=given.patient, meta=given.meta)
