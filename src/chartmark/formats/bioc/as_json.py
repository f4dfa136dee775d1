"""BioC as JSON: a collection, a list of them, or a document on each line."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from chartmark.core import Document
from chartmark.formats.bioc.reading import from_record
from chartmark.formats.bioc.writing import HOLDS, to_record
from chartmark.formats.common.base import Export, Format, Match
from chartmark.formats.common.json_stream import json_line, nested_records
from chartmark.formats.common.plain import create
from chartmark.formats.common.source import SourceFile

_SIGNS: Final = (r"\A\s*[\[{]", r'"infons"\s*:\s*\{', r'"(?:documents|passages)"\s*:\s*\[')
_HEADER: Final = '{"source": "chartmark", "date": "", "key": "", "infons": {}, "documents": [\n'


class BiocJson:
    suffixes = (".json", ".jsonl", ".bioc")
    folder = False
    holds = HOLDS

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if all(re.search(sign, file.head) for sign in _SIGNS) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        found = nested_records(file, {"documents", "PubTator3"}, "passages")
        for number, (line, record) in enumerate(found, 1):
            with file.one_note(line):
                yield from_record(record, file, line, f"{file.name}-{number}")

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.write(_HEADER)
            for number, document in enumerate(documents):
                file.write("," * bool(number) + json_line(to_record(document)))
            file.write("]}\n")


FORMAT: Format = BiocJson()
