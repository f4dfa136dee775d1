"""BioC as XML."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Final

from chartmark.core import Document
from chartmark.core.fields import Record
from chartmark.formats.bioc.reading import LINE, from_record
from chartmark.formats.bioc.writing import HOLDS, to_record
from chartmark.formats.common.base import Export, Format, Match
from chartmark.formats.common.plain import create
from chartmark.formats.common.safe_xml import (
    count_illegal,
    escaped,
    line_of,
    opening,
    quoted,
    stream,
)
from chartmark.formats.common.source import SourceFile

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_OPENING: Final = re.compile(r"<collection\b[^<>]*>.*<(?:source|key|passage)\b", re.DOTALL)
_LISTS: Final = ("passage", "sentence", "annotation", "relation", "location", "node")
_HEADER: Final = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
<source>chartmark</source><date></date><key></key>
"""


def _record(element: "Element") -> Record:
    record: Record = {str(key): value for key, value in element.items()}
    record |= {f"{tag}s": [] for tag in _LISTS} | {"infons": {}, LINE: line_of(element)}
    for child in element:
        if child.tag in _LISTS:
            record[f"{child.tag}s"].append(_record(child))
        elif child.tag == "infon":
            record["infons"][child.get("key", "")] = (child.text or "").strip()
        elif child.tag == "text":
            record["text"] = "".join(map(str, child.itertext()))
        elif child.tag in ("id", "offset"):
            record[child.tag] = (child.text or "").strip()
    return record


def _infons(record: Record) -> str:
    pairs = record["infons"].items()
    return "".join(f"<infon key={quoted(key)}>{escaped(value)}</infon>" for key, value in pairs)


def _empty(tag: str, items: list[Record]) -> str:
    attributes = (" ".join(f"{k}={quoted(str(v))}" for k, v in item.items()) for item in items)
    return "".join(f"<{tag} {given}/>" for given in attributes)


def _lines(record: Record) -> Iterator[str]:
    (passage,) = record["passages"]
    yield f"<document><id>{escaped(record['id'])}</id>{_infons(record)}\n"
    yield f"  <passage><offset>0</offset><text>{escaped(passage['text'])}</text>\n"
    for item in passage["annotations"]:
        inside = f"{_empty('location', item['locations'])}<text>{escaped(item['text'])}</text>"
        yield f"    <annotation id={quoted(item['id'])}>{_infons(item)}{inside}</annotation>\n"
    for item in passage["relations"]:
        nodes = _empty("node", item["nodes"])
        yield f"    <relation id={quoted(item['id'])}>{_infons(item)}{nodes}</relation>\n"
    yield "  </passage>\n</document>\n"


class BiocXml:
    suffixes = (".xml", ".bioc")
    folder = False
    holds = HOLDS

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if _OPENING.search(opening(file)) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        number = 0
        for number, element in enumerate(stream(file, "document"), 1):
            line = line_of(element)
            with file.one_note(line):
                if element.find("passage") is None and element.find("id") is None:
                    raise file.error(line, "This is not a BioC document: it has no <passage>")
                yield from_record(_record(element), file, line, f"{file.name}-{number}")
        if not (number or self.recognise(file)):
            raise file.error(None, "This is not BioC XML: it has no <document>")

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.write(_HEADER)
            for document in documents:
                count_illegal(document.text, export.loss)
                file.writelines(_lines(to_record(document)))
            file.write("</collection>\n")


FORMAT: Format = BiocXml()
