"""The id, patient and other fields that another tool's JSON carries along for its user."""

from collections.abc import Collection
from dataclasses import replace
from typing import Final

from chartmark.core import Document
from chartmark.core.fields import Record, name
from chartmark.core.records import document_from_record
from chartmark.formats.common.source import SourceFile

ID_KEYS: Final = ("note_id", "doc_id", "document_id", "id")
_PATIENT_KEYS: Final = ("patient", "patient_id", "person_id", "subject_id")


def with_details(
    document: Document, fields: Record, used: Collection[str], file: SourceFile
) -> Document:
    meta = {key: value for key, value in fields.items() if key not in used and value != []}
    patient = next((meta.pop(key) for key in _PATIENT_KEYS if name(meta, key)), None)
    record = {"id": document.id, "text": "", "patient": patient, "meta": meta}
    given = document_from_record(record, file.loss)
    return replace(document, patient=given.patient, meta=given.meta)
