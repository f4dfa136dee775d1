"""chartmark's own format: one document a line, with nothing lost."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from chartmark.core import Document, InvalidValueError
from chartmark.core.records import document_from_record, document_to_record
from chartmark.formats.base import Capabilities, Export, Format, Match
from chartmark.formats.plain import create
from chartmark.formats.source import SourceFile


def json_lines(file: SourceFile, encoding: str | None = None) -> Iterator[tuple[int, Any]]:
    """The value on each line that is not blank, with the line's number."""
    remedy = "Put one whole JSON object on each line"
    for number, line in file.lines(encoding):
        if not line or line.isspace():
            continue
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            cause = f"This is not valid JSON ({error.msg}: column {error.colno})"
            raise file.error(number, cause, remedy) from None
        except (RecursionError, ValueError):
            cause = "This JSON is nested too deeply, or holds a number of thousands of digits"
            raise file.error(number, cause) from None
        yield number, value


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


class Jsonl:
    suffixes = (".jsonl", ".ndjson", ".json")
    folder = False
    holds = Capabilities(lossless=True)

    def recognise(self, file: SourceFile) -> Match:
        ours = file.suffix in (".jsonl", ".ndjson") or _starts_with_note(file.head)
        return Match.LIKELY if ours else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        for number, record in json_lines(file):
            try:
                yield document_from_record(record, file.loss)
            except InvalidValueError as error:
                raise file.error(number, str(error)) from None

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.writelines(json_line(document_to_record(document)) for document in documents)


FORMAT: Format = Jsonl()
