"""A BioC document as a note. Labels, codes and directions are conventions of infons and roles."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from chartmark.core import MAX_NOTE_LENGTH, Document, InvalidValueError, Span, fields
from chartmark.core.fields import Record
from chartmark.formats.common.details import with_details
from chartmark.formats.common.draft import Draft
from chartmark.formats.common.offsets import Offsets, Unit, length
from chartmark.formats.common.quotes import Quote, mismatches, wrong_quotes
from chartmark.formats.common.source import SourceFile

_ELLIPSIS: Final = re.compile(r"\[\.\.\.\]|\.\.\.|…")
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


class BiocPassage(NamedTuple):
    offset: int
    text: str


class BiocLayout(NamedTuple):
    text: str
    offsets: Offsets


def _lay_out(pieces: Sequence[BiocPassage], unit: Unit) -> BiocLayout | None:
    """The text with each piece at its offset, or None if they would overlap."""
    parts, end = [], 0
    for offset, text in sorted(pieces):
        if offset < end:
            return None
        if offset > 4 * MAX_NOTE_LENGTH:
            raise InvalidValueError(f"The offset {offset} is past the limit on a note's length.")
        parts += ["\n".rjust(offset - end) if offset > end else "", text]
        end = offset + length(text, unit)
    whole = "".join(parts)
    return BiocLayout(whole, Offsets(whole, unit))


def settle(pieces: Sequence[BiocPassage], mentions: Sequence[Quote]) -> BiocLayout:
    """The standard counts bytes and most tools code points, so the quoted text decides."""
    units: list[Unit] = ["code points"]
    if not all(piece.text.isascii() for piece in pieces):
        units.append("UTF-8 bytes")
    layouts = [layout for unit in units if (layout := _lay_out(pieces, unit))]
    if not layouts:
        raise InvalidValueError("Its passages overlap. Check their offsets and line endings.")
    if len(layouts) == 1:
        return layouts[0]
    quotes = [mention for mention in mentions if mention.words and len(mention.spans) == 1]
    quotes += [
        mention._replace(words=_ELLIPSIS.sub(" ", mention.words))
        for mention in mentions
        if mention.words and len(mention.spans) > 1
    ]
    points, octets = (mismatches(quotes, *layout) for layout in layouts)
    unquoted = [end for mention in mentions if not mention.words for _, end in mention.spans]
    if points == octets and not layouts[0].text[: max(unquoted, default=0)].isascii():
        raise InvalidValueError(
            "Nothing shows whether its offsets count bytes or characters. "
            "Export it again with the text of each annotation."
        )
    return layouts[octets < points]


def plain_words(words: str, spans: Sequence[Span], text: str) -> str:
    """The quote of a mention in several parts, which may mark the gaps or include them."""
    if len(spans) < 2:
        return words
    unmarked = _ELLIPSIS.sub(" ", words)
    if not wrong_quotes([Quote(None, spans, unmarked)], text):
        return unmarked
    return "" if words == text[min(spans)[0] : max(spans)[1]] else words


def _parts(record: Record) -> Iterator[Record]:
    """The document, its passages and their sentences, any of which may hold annotations."""
    yield record
    for passage in fields.objects(record, "passages"):
        yield passage
        yield from fields.objects(passage, "sentences")


def _piece(part: Record) -> BiocPassage:
    return BiocPassage(fields.whole(part, "offset"), fields.name(part, "text"))


def _mention(item: Record, line: int) -> Quote:
    places = fields.objects(item, "locations")
    starts = [(fields.whole(place, "offset"), fields.whole(place, "length")) for place in places]
    spans = [(start, start + size) for start, size in starts]
    return Quote(item.get(LINE, line), spans, fields.name(item, "text"))


def _pieces(
    record: Record, line: int, file: SourceFile
) -> tuple[list[BiocPassage], list[BiocPassage]]:
    """The text in pieces, and those of them that are sentences."""
    pieces, sentences, withheld = [], [], set()
    for passage in fields.objects(record, "passages"):
        own = [_piece(part) for part in fields.objects(passage, "sentences") if part.get("text")]
        sentences += own
        pieces += [_piece(passage)] if passage.get("text") else own
        if not (own or passage.get("text")):
            quotes = [_mention(item, line) for item in fields.objects(passage, "annotations")]
            withheld |= {BiocPassage(q.spans[0][0], q.words) for q in quotes if len(q.spans) == 1}
    file.loss.add("note with a passage that has no text, rebuilt from its mentions", bool(withheld))
    end = 0
    for offset, words in sorted(withheld):
        if rest := words[max(end - offset, 0) :]:
            pieces.append(BiocPassage(max(offset, end), rest))
            end = offset + len(words)
    return pieces, sentences


def _add_entity(item: Record, id_: str, layout: BiocLayout, draft: Draft, line: int) -> None:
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
    document = with_details(document, infons, [ANNOTATED], file)
    confirmed = document.entities or fields.name(infons, ANNOTATED) == "true"
    return document if confirmed else document.bare()
