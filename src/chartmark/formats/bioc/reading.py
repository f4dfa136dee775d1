"""A BioC document as a note. Labels, codes and directions are conventions of infons and roles."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Final

from chartmark.core import Document
from chartmark.core.record_values import Record
from chartmark.formats import json_fields as fields
from chartmark.formats.bioc.layout import Layout, Piece, plain_words, settle
from chartmark.formats.draft import Draft
from chartmark.formats.offsets import length
from chartmark.formats.quotes import Quote
from chartmark.formats.source import SourceFile

ANNOTATED: Final = "annotated"
"""The infon that tells a note confirmed to hold nothing from one that nobody annotated."""
ESCAPE: Final = "attribute:"
"""Goes before an attribute whose name means something else as an infon."""
LINE: Final = "\0line"

_CODES: Final = ("identifier", "cui", "concept_id", "mesh", "code")
_BOOKKEEPING: Final = (
    *("annotator", "updated_at", "seen_by", "note", "database", "normalized", "normalized_id"),
    *("valid", "name", "accession", "biotype"),
)
RESERVED: Final = frozenset({"type", *_CODES, *_BOOKKEEPING})
_HEAD_ROLES: Final = ("head", "governor", "subject", "parent", "start", "source", "from")


def _parts(record: Record) -> Iterator[Record]:
    """The document, its passages and their sentences, any of which may hold annotations."""
    yield record
    for passage in fields.objects(record, "passages"):
        yield passage
        yield from fields.objects(passage, "sentences")


def _piece(part: Record) -> Piece:
    return Piece(fields.whole(part, "offset"), fields.name(part, "text"))


def _mention(item: Record, line: int) -> Quote:
    places = fields.objects(item, "locations")
    starts = [(fields.whole(place, "offset"), fields.whole(place, "length")) for place in places]
    spans = [(start, start + size) for start, size in starts]
    return Quote(item.get(LINE, line), spans, fields.name(item, "text"))


def _pieces(record: Record, line: int, file: SourceFile) -> tuple[list[Piece], list[Piece]]:
    """The text in pieces, and those of them that are sentences."""
    pieces, sentences, withheld = [], [], set()
    for passage in fields.objects(record, "passages"):
        own = [_piece(part) for part in fields.objects(passage, "sentences") if part.get("text")]
        sentences += own
        pieces += [_piece(passage)] if passage.get("text") else own
        if not (own or passage.get("text")):
            quotes = [_mention(item, line) for item in fields.objects(passage, "annotations")]
            withheld |= {Piece(q.spans[0][0], q.words) for q in quotes if len(q.spans) == 1}
    file.loss.add("note with a passage that has no text, rebuilt from its mentions", bool(withheld))
    end = 0
    for offset, words in sorted(withheld):
        if rest := words[max(end - offset, 0) :]:
            pieces.append(Piece(max(offset, end), rest))
            end = offset + len(words)
    return pieces, sentences


def _add_entity(item: Record, id_: str, layout: Layout, draft: Draft, line: int) -> None:
    mention, infons = _mention(item, line), fields.part(item, "infons")
    spans = [layout.offsets.span(*span) for span in mention.spans]
    label = next((fields.name(infons, key) for key in infons if key.lower() == "type"), "")
    words = plain_words(mention.words, spans, layout.text)
    draft.entity(mention.line, id_, draft.label(label, "entity"), spans, words)
    for key, given in infons.items():
        if key.lower() in _BOOKKEEPING or isinstance(given, list | dict):
            draft.file.loss.add(f"infon {key!r} of an annotation ignored")
        elif key.lower() == "type" or not (value := fields.name(infons, key)):
            continue
        elif key.lower() not in _CODES:
            draft.attribute(line, id_, key.removeprefix(ESCAPE), value)
        elif value != "-":
            draft.code(line, id_, value)


def _add_relation(item: Record, ids: Mapping[str, str], draft: Draft, line: int) -> None:
    nodes = fields.objects(item, "nodes")
    ends = [(fields.name(n, "role").lower(), ids.get(fields.name(n, "refid"), "")) for n in nodes]
    if len(ends) != 2 or not all(id_ for _, id_ in ends):
        draft.file.loss.add("relation that is not between two mentions dropped")
        return
    # The order of nodes means nothing, so the same two roles must always give the same direction.
    head, tail = sorted(ends, key=lambda end: (end[0] not in _HEAD_ROLES, end[0]))
    given = fields.name(fields.part(item, "infons"), "type", "relation", "relation type")
    draft.relation(line, draft.label(given, "relation"), head[1], tail[1], head[0] == tail[0])


def from_record(record: Record, file: SourceFile, line: int, default_id: str) -> Document:
    if "passages" not in record:
        raise file.error(line, 'This is not a BioC document: it has no "passages"')
    parts, draft = list(_parts(record)), Draft(file)
    annotations = [fields.objects(part, "annotations") for part in parts]
    pieces, sentences = _pieces(record, line, file)
    layout = settle(pieces, [_mention(item, line) for items in annotations for item in items])
    # Some tools number annotations afresh in each passage.
    scopes: list[dict[str, str]] = [{} for _ in parts]
    for index, items in enumerate(annotations):
        for number, item in enumerate(items):
            id_ = scopes[index][fields.name(item, "id") or f"#{number}"] = f"{index}.{number}"
            _add_entity(item, id_, layout, draft, line)
    everywhere = {key: id_ for scope in scopes for key, id_ in scope.items()}
    for part, scope in zip(parts, scopes, strict=True):
        for item in fields.objects(part, "relations"):
            _add_relation(item, ChainMap(scope, everywhere), draft, line)
    unit, infons = layout.offsets.unit, fields.part(record, "infons")
    given = tuple(layout.offsets.span(at, at + length(s, unit)) for at, s in sorted(sentences))
    document = draft.document(fields.name(record, "id").strip() or default_id, layout.text, given)
    document = fields.with_details(document, infons, [ANNOTATED], file)
    confirmed = document.entities or fields.name(infons, ANNOTATED) == "true"
    return document if confirmed else document.bare()
