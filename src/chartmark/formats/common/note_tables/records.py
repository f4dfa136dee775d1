"""Notes as JSON objects, under our keys or any that a table's columns could have."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, Final

from chartmark.core import Document, InvalidValueError
from chartmark.core.fields import typed, wrong
from chartmark.core.records import KEYS, document_from_record, document_to_record, nested_field
from chartmark.formats.common.note_tables.columns import OWN_COLUMNS, find_roles
from chartmark.formats.common.note_tables.notes import NoteMaker
from chartmark.formats.common.source import SourceFile
from chartmark.tabular import Row, Table
from chartmark.tabular.table import cell_text

Records = Iterator[tuple[int, Any]]
"""JSON values with their line numbers."""

_STRUCTURE: Final = KEYS.difference(OWN_COLUMNS)
_SAMPLE: Final = 50
"""Records whose keys are seen before the first note is made, since some may lack a key."""


def as_table(name: str, records: list[tuple[int, Any]]) -> Table:
    """The single values of some records."""
    objects = [(line, record) for line, record in records if isinstance(record, dict)]
    keys = tuple(dict.fromkeys(k for _, r in objects for k in r if not _structural(k)))
    rows = (Row(line, [_single(record.get(key)) for key in keys]) for line, record in objects)
    return Table(name, keys, rows)


def _single(value: object) -> str:
    return "" if isinstance(value, list | dict) else cell_text(value)


def _structural(key: str) -> bool:
    return key.strip().lower() in _STRUCTURE


class RecordReader:
    """`again` reads the file's records afresh, passing over bad lines."""

    def __init__(self, file: SourceFile, again: Callable[[], Records]) -> None:
        self._file, self._name, self._again = file, str(file.location), again
        self._maker = NoteMaker(file, self._dates)
        self._keys: dict[str, None] = {}
        self._structure: set[str] = set()
        self._roles: dict[str, str] = {}

    def notes(self, records: Records) -> Iterator[Document]:
        first = list(islice(records, _SAMPLE))
        if keys := [key for _, record in first if isinstance(record, dict) for key in record]:
            self._meet(keys)
        for line, record in chain(first, records):
            note = None
            with self._file.one_note(line):
                note = self._note(record, line)
            if note:
                yield note

    def _meet(self, keys: list[str]) -> None:
        self._keys.update(dict.fromkeys(keys))
        self._structure = set(filter(_structural, self._keys))
        columns = tuple(key for key in self._keys if key not in self._structure)
        roles = find_roles(Table(self._name, columns, iter(())), self._file.source.options)
        self._roles = roles.certain()
        self._maker.use(self._roles, exact=self._roles.get("id") == "id")

    def _dates(self) -> Iterator[str]:
        key = self._roles["date"]
        return (_single(r.get(key)) for _, r in self._again() if isinstance(r, dict))

    def _note(self, record: Any, line: int) -> Document | None:
        if not isinstance(record, dict) or not record:
            raise InvalidValueError('A note must be an object with "id" and "text".')
        if not record.keys() <= self._keys.keys():
            self._meet(list(record))
        structure = {k.strip().lower(): record.pop(k) for k in self._structure if k in record}
        if (text := self._roles["text"]) not in record:
            raise InvalidValueError(f'"{text}" is missing; it must be text.')
        fields = {
            key: cell
            for key, value in record.items()
            if (cell := value if type(value) is str and value.isascii() else self._cell(key, value))
        }
        if "line" in self._roles and any(structure.values()):
            raise InvalidValueError('A line of a note cannot have annotations or "meta".')
        note = self._maker.make(fields, self._name, line)
        if note is None or not structure:
            return note
        whole = document_to_record(note) | structure
        if note.meta and isinstance(given := structure.get("meta") or {}, dict):
            whole["meta"] = {**note.meta, **given}
        note = document_from_record(whole, self._file.loss)
        if note.entities and not any(item.get("text") for item in whole["entities"]):
            spans = [span for entity in note.entities for span in entity.fragments]
            self._file.check_unquoted(spans, note.text, line)
        return note

    def _cell(self, key: str, value: object) -> str:
        if isinstance(value, str):
            return typed(value, str, key)
        if type(value) is int:
            return str(value)
        if isinstance(value, list | dict | bool) and key in self._roles.values():
            raise wrong(key, value, "text")
        if isinstance(value, list | dict):
            return nested_field(key, value, self._file.loss)
        return _single(value)
