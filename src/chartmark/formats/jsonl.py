"""chartmark's own format: one document a line, with nothing lost. It reads plain records too."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from chartmark.core import Document, InputError
from chartmark.core.records import KEYS, document_to_record
from chartmark.formats.base import Capabilities, Export, Format, Match
from chartmark.formats.json_stream import first_records, records
from chartmark.formats.note_tables.records import RecordReader
from chartmark.formats.note_tables.roles import text_rank
from chartmark.formats.plain import create
from chartmark.formats.source import SourceFile


def json_lines(file: SourceFile, encoding: str | None = None) -> Iterator[tuple[int, Any]]:
    """The value on each line that is not blank, with the line's number."""
    # A bad line of notes costs one note. One of a sidecar would pass a prediction for gold.
    notes = file.suffix != ".meta"
    for number, line in file.lines(encoding):
        if not line or line.isspace():
            continue
        try:
            value = json.loads(line)
        except (RecursionError, ValueError) as error:
            if not notes:
                raise _not_json(file, number, error) from None
            file.source.fail(_not_json(file, number, error))
        else:
            yield number, value


def _not_json(file: SourceFile, line: int, error: Exception) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"This is not valid JSON ({error.msg}: column {error.colno})"
        return file.error(line, cause, "Put one whole JSON object on each line")
    cause = "This JSON is nested too deeply, or holds a number of thousands of digits"
    return file.error(line, cause)


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these three unescaped, but many tools split lines at them.
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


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


def _is_array(file: SourceFile) -> bool:
    """Whether the records are in one array, as data frames and database clients write them."""
    return bool(re.match(r"\s*\[\s*\{", file.head))


def _starts_with_array_of_notes(file: SourceFile) -> bool:
    first = next(iter(first_records(file)), {}) if _is_array(file) else {}
    # Lists under any other key would be another tool's annotations, and would be lost.
    if any(isinstance(value, list | dict) and key not in KEYS for key, value in first.items()):
        return False
    return text_rank(list(first), file.source.options) in (0, 1)


def readable_lines(file: SourceFile) -> Iterator[tuple[int, Any]]:
    """The values of the lines that are JSON, for a look that reports nothing."""
    if _is_array(file):
        with suppress(InputError):
            yield from records(file)
        return
    for number, line in file.lines():
        with suppress(RecursionError, ValueError):
            yield number, json.loads(line)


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
        found = records(file) if _is_array(file) else json_lines(file)
        return RecordReader(file, lambda: readable_lines(file)).notes(found)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.writelines(json_line(document_to_record(document)) for document in documents)


FORMAT: Format = Jsonl()
