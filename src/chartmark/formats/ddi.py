"""The XML of the DDI corpus: sentences, their entities, and a verdict on every pair."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Final, cast

from chartmark.core import Document, Entity, EntityKey, Schema, Span, merge_spans
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.draft import Draft
from chartmark.formats.common.marks import marks, with_marks
from chartmark.formats.common.plain import save
from chartmark.formats.common.safe_xml import ILLEGAL, parse, quoted
from chartmark.formats.common.source import SourceFile

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_PAIRED: Final = 500
"""Entities in a sentence beyond which its unrelated pairs are not written out."""

_OPENING: Final = re.compile(r"<document\b[^<>]*>\s*(?:<!--.*?-->\s*)?<sentence\b", re.DOTALL)
_OFFSETS: Final = re.compile(r"\s*(\d{1,12})\s*-\s*(\d{1,12})\s*")


def _line(element: "Element") -> int:
    return cast(int, element.sourceline)


def _required(element: "Element", name: str, file: SourceFile) -> str:
    value = element.get(name)
    if value is None:
        raise file.error(_line(element), f"This <{element.tag}> has no {name} attribute")
    return value


def _spans(entity: "Element", start: int, end: int, file: SourceFile) -> list[Span]:
    spans = []
    for part in _required(entity, "charOffset", file).split(";"):
        match = _OFFSETS.fullmatch(part)
        if not match:
            raise file.error(
                _line(entity), "This charOffset is malformed", "Write 4-11 or 0-3;9-12"
            )
        spans.append((start + int(match[1]), start + int(match[2]) + 1))
        if spans[-1][1] > end:
            cause = f"This entity ends past the {end - start} characters of its sentence"
            remedy = "Offsets count from the start of the sentence, and the end is inclusive"
            raise file.error(_line(entity), cause, remedy)
    return spans


def _add_pair(pair: "Element", draft: Draft) -> None:
    file = draft.file
    verdict = (pair.get("ddi") or pair.get("interaction") or "").strip().lower()
    if verdict not in ("true", "false"):
        raise file.error(_line(pair), 'This <pair> needs ddi="true" or ddi="false"')
    if verdict == "false":
        return
    if label := pair.get("type"):
        first, second = _required(pair, "e1", file), _required(pair, "e2", file)
        draft.relation(_line(pair), label, first, second, symmetric=True)
    else:
        file.loss.add("interaction with no type dropped")


def _document(element: "Element", file: SourceFile) -> Document:
    draft, texts, sentences, start = Draft(file), [], [], 0
    for sentence in element.iter("sentence"):
        text = _required(sentence, "text", file)
        end = start + len(text)
        texts.append(text)
        if text.strip():
            sentences.append((start, end))
        for entity in sentence.iter("entity"):
            id_, label = _required(entity, "id", file), _required(entity, "type", file)
            spans = _spans(entity, start, end, file)
            draft.entity(_line(entity), id_, label, spans, entity.get("text"))
        start = end + 1
    for pair in element.iter("pair"):
        _add_pair(pair, draft)
    note = draft.document(element.get("id") or file.name, "\n".join(texts), tuple(sentences))
    return with_marks(note, {str(key): str(value) for key, value in element.items()})


def _cuts(document: Document) -> list[int]:
    """The offsets of the characters that part sentences. Each reads back as a line break."""
    text, cuts = document.text, []
    edges = [0, *(edge for span in document.sentences for edge in span), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        breaks = [start + match.start() for match in re.finditer("\n", text[start:end])]
        between = 0 < start < end < len(text) and text[end - 1].isspace()
        cuts += breaks or ([end - 1] if between else [])
    taken = merge_spans((entity.start, entity.end) for entity in document.entities)
    borders = [edge for span in taken for edge in span]
    return [cut for cut in cuts if bisect_right(borders, cut) % 2 == 0]


def _entity_line(entity: Entity, id_: str, text: str, start: int) -> str:
    offsets = ";".join(f"{a - start}-{b - start - 1}" for a, b in entity.fragments)
    return (
        f'    <entity id={quoted(id_)} charOffset="{offsets}" type={quoted(entity.label)}'
        f" text={quoted(entity.quote(text))}/>"
    )


def _pair_lines(
    sentence: str,
    ids: dict[EntityKey, str],
    labels: dict[tuple[EntityKey, EntityKey], list[str]],
    complete: bool,
) -> Iterator[str]:
    pairs = combinations(ids, 2) if complete and len(ids) <= MAX_PAIRED else labels
    verdicts = (
        (pair, verdict)
        for pair in pairs
        for verdict in [f'"true" type={quoted(x)}' for x in labels.get(pair, ())] or ['"false"']
    )
    for number, ((first, second), verdict) in enumerate(verdicts):
        id_, e1, e2 = quoted(f"{sentence}.p{number}"), quoted(ids[first]), quoted(ids[second])
        yield f"    <pair id={id_} e1={e1} e2={e2} ddi={verdict}/>"


def _all_pairs_known(document: Document, schema: Schema | None) -> bool:
    """Only then is a pair with no relation written as unrelated."""
    wanted = set(schema.relation_labels if schema else ())
    scopes = (review.relations for review in document.reviewed)
    return all(names is None or (names and names >= wanted) for names in scopes)


def _xml_lines(document: Document, export: Export) -> Iterator[str]:
    loss, complete = export.loss, _all_pairs_known(document, export.schema)
    text, cuts = document.text, _cuts(document)
    loss.add("space between sentences written as a line break", sum(text[c] != "\n" for c in cuts))
    loss.add("character that XML cannot hold written as a space", len(ILLEGAL.findall(text)))
    members: dict[int, list[Entity]] = defaultdict(list)
    for entity in document.entities:
        members[bisect_right(cuts, entity.start)].append(entity)
    labels: dict[int, dict[tuple[EntityKey, EntityKey], list[str]]] = defaultdict(dict)
    for relation in document.relations:
        index = bisect_right(cuts, relation.head.start)
        if index == bisect_right(cuts, relation.tail.start):
            labels[index].setdefault(relation.key[:2], []).append(relation.label)
        else:
            loss.add("relation across sentences dropped")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    fields = {"id": document.id} | marks(document)
    yield f"<document {' '.join(f'{key}={quoted(value)}' for key, value in fields.items())}>"
    for index, (before, end) in enumerate(zip([-1, *cuts], [*cuts, len(text)], strict=True)):
        sentence, start = f"{document.id}.s{index}", before + 1
        ids = {entity.key: f"{sentence}.e{n}" for n, entity in enumerate(members[index])}
        yield f"  <sentence id={quoted(sentence)} text={quoted(text[start:end])}>"
        yield from (_entity_line(e, ids[e.key], text, start) for e in members[index])
        yield from _pair_lines(sentence, ids, labels[index], complete)
        yield "  </sentence>"
    yield "</document>\n"


class Ddi:
    suffixes = (".xml",)
    folder = True
    holds = Capabilities(
        fragments=True,
        overlap=True,
        relations=True,
        symmetry=True,
        spaced_names=True,
        sentences=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        head = file.head.replace("\0", "")  # XML may be UTF-16 without the user saying so.
        return Match.CERTAIN if _OPENING.search(head) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        elements = list(parse(file).iter("document"))
        if not elements:
            raise file.error(None, "This is not DDI XML: it has no <document>")
        for element in elements:
            yield _document(element, file)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        for document in documents:
            save(export.path / f"{document.id}.xml", "\n".join(_xml_lines(document, export)))


FORMAT: Format = Ddi()
