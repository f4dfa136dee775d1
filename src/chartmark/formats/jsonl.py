"""chartmark's own format: one document a line, with nothing lost. It reads plain records too."""

import json
import re
from collections.abc import Iterable, Iterator

from chartmark.core import Document
from chartmark.core.records import KEYS, document_to_record
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.json_stream import (
    first_records,
    is_array,
    json_line,
    json_lines,
    readable_lines,
    records,
)
from chartmark.formats.common.note_tables.columns import text_rank
from chartmark.formats.common.note_tables.records import RecordReader
from chartmark.formats.common.plain import create
from chartmark.formats.common.source import SourceFile


def _starts_with_note(head: str) -> bool:
    line = head.lstrip().partition("\n")[0]
    if line.startswith('{"id": ') and ', "text": "' in line:  # Ours, even if the head cuts it.
        return True
    try:
        return line.startswith("{") and {"id", "text"} <= json.loads(line).keys()
    except (RecursionError, ValueError):
        return False


def _starts_with_record(file: SourceFile) -> bool:
    """Whether the first line is a flat object with a note's text, as in Spark's .json shards."""
    line = file.head.lstrip().partition("\n")[0]
    if not line.startswith("{") or re.search(r'(?<!\\)":\s*[\[{]', line):
        return False
    return text_rank(re.findall(r'"([^"\\]+)":\s*"', line), file.source.options) in (0, 1)


def _starts_with_array_of_notes(file: SourceFile) -> bool:
    first = next(iter(first_records(file)), {}) if is_array(file) else {}
    # Lists under any other key would be another tool's annotations, and would be lost.
    if any(isinstance(value, list | dict) and key not in KEYS for key, value in first.items()):
        return False
    return text_rank(list(first), file.source.options) in (0, 1)


class Jsonl:
    suffixes = (".jsonl", ".ndjson", ".json")
    folder = False
    holds = Capabilities(lossless=True)

    def recognise(self, file: SourceFile) -> Match:
        if file.suffix in (".jsonl", ".ndjson") or _starts_with_note(file.head):
            return Match.LIKELY
        plain = _starts_with_record(file) or _starts_with_array_of_notes(file)
        return Match.FALLBACK if plain else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        found = records(file) if is_array(file) else json_lines(file)
        return RecordReader(file, lambda: readable_lines(file)).notes(found)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.writelines(json_line(document_to_record(document)) for document in documents)


FORMAT: Format = Jsonl()
