"""A note's mentions, links and snippets. A person's work prevails over a model's."""

import json
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import blake2b
from typing import Final, NamedTuple

from chartmark.clinical.sections import sections
from chartmark.core import (
    Document,
    Entity,
    EntityKey,
    EntityType,
    Relation,
    Schema,
    Span,
    merge_spans,
)
from chartmark.core.coverage import Coverage

CONFIRMED: Final = "confirmed"
PREDICTED: Final = "predicted"
PARTLY_CONFIRMED: Final = "partly confirmed"
PARTLY_ASSESSED: Final = "partly assessed"
NOT_ASSESSED: Final = "not assessed"
Names = list[str] | None
"""None means every name."""
_SNIPPET_REACH, _COPY_REACH = 100, 200
# A line break ends a statement unless a long line goes on in lower case, as wrapped text does.
_BREAK = re.compile(
    r"[.!?](?=\s+[^\sa-zà-ÿ]|[ \t]*\r?\n)|。|\n(?:(?<![^\n]{50}\n)|(?![ \t]*[a-zà-ÿ]))"
)
_BULLET = re.compile(r"^[-*•+] ")


class Mention(NamedTuple):
    label: str
    text: str
    start: int
    end: int
    code: str | None
    score: float | None
    source: str
    attributes: dict[str, str]
    settled: Names
    """The attributes that a person checked, so that one not listed does not apply."""
    searched: Names
    """The relation labels that a person looked for."""
    section: str | None
    snippet: str
    fingerprint: str


class MentionLink(NamedTuple):
    label: str
    head: int
    tail: int
    symmetric: bool
    score: float | None
    source: str
    snippet: str


class Piece(NamedTuple):
    id: str
    patient: str | None
    date: str | None
    meta: dict[str, str]
    model: str | None
    model_links: Names
    """The relation labels that the model looked for."""
    annotated: bool
    complete: Names
    """The entity labels for which a person reviewed all of the note."""
    mentions: list[Mention]
    links: list[MentionLink]


def pack(piece: Piece) -> bytes:
    text = json.dumps(piece, ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(text.encode(errors="replace"), 1)


def unpack(packed: bytes) -> Piece:
    *note, mentions, links = json.loads(zlib.decompress(packed))
    return Piece._make(
        [*note, list(map(Mention._make, mentions)), list(map(MentionLink._make, links))]
    )


def merge(note: Document, predicted: Document | None, schema: Schema | None) -> Piece:
    if note.predicted is not None:
        note = note.bare()
    mentions: list[Mention] = []
    links: list[MentionLink] = []
    if note.entities or (predicted and predicted.entities):
        mentions, links = _Merger(note, predicted).annotations()
    return Piece(
        note.id,
        note.patient or None,
        note.date.isoformat()[:10] if note.date else None,
        dict(note.meta),
        (predicted.predicted or "unnamed") if predicted else None,
        (list(schema.relation_labels) if schema else None) if predicted else [],
        note.annotated,
        _complete(note) if note.reviewed else [],
        mentions,
        links,
    )


def prediction_in(document: Document) -> Document | None:
    return None if document.predicted is None else document


def _complete(note: Document) -> Names:
    return _names(
        lambda label: Schema((EntityType(label),)).fully_reviewed(note),
        (review.entities for review in note.reviewed),
    )


class _Merger:
    def __init__(self, note: Document, predicted: Document | None) -> None:
        self._note, self._predicted = note, predicted
        self._coverage, self._context = Coverage(note), Context(note.text)
        self._guesses = {e.key: e for e in predicted.entities} if predicted else {}

    def annotations(self) -> tuple[list[Mention], list[MentionLink]]:
        found = {entity.key: self._confirmed(entity) for entity in self._note.entities}
        for entity in self._standing():
            found[entity.key] = self._mention(entity, PREDICTED, dict(entity.attributes), [], [])
        places = {key: place for place, key in enumerate(sorted(found))}
        links = {r.key: self._link(r, CONFIRMED, places) for r in self._note.relations}
        for guess in self._predicted.relations if self._predicted else ():
            head, tail, label = key = guess.key
            standing = head in places and tail in places and key not in links
            if standing and not self._coverage.relation(head, tail, label):
                links[key] = self._link(guess, PREDICTED, places)
        return [found[key] for key in places], [links[key] for key in sorted(links)]

    def _standing(self) -> Iterable[Entity]:
        """The predicted entities that no person has accepted, redrawn or rejected."""
        note = self._note
        if not note.annotated:
            return self._guesses.values()
        drawn = {
            label: merge_spans(s for e in note.entities if e.label == label for s in e.fragments)
            for label in {entity.label for entity in note.entities}
        }

        def redrawn(entity: Entity) -> bool:
            spans = drawn.get(entity.label, ())
            return any(a < entity.end and entity.start < b for a, b in spans)

        return [e for k, e in self._guesses.items() if not (self._coverage.entity(k) or redrawn(e))]

    def _confirmed(self, entity: Entity) -> Mention:
        key, reviews, coverage = entity.key, self._note.reviewed, self._coverage
        settled = _names(partial(coverage.attribute, key), (r.attributes for r in reviews))
        searched = _names(partial(coverage.relation, key, key), (r.relations for r in reviews))
        guessed = self._guesses[key].attributes if key in self._guesses else {}
        borrowed = {
            name: value
            for name, value in guessed.items()
            if not (name in entity.attributes or coverage.attribute(key, name))
        }
        source = PARTLY_CONFIRMED if borrowed else CONFIRMED
        return self._mention(entity, source, {**borrowed, **entity.attributes}, settled, searched)

    def _mention(
        self, entity: Entity, source: str, values: dict[str, str], settled: Names, searched: Names
    ) -> Mention:
        context, start, end = self._context, entity.start, entity.end
        return Mention(
            entity.label,
            one_line(entity.quote(self._note.text)),
            start,
            end,
            entity.code,
            _confidence(entity.score, source),
            source,
            values,
            settled,
            searched,
            context.section(start),
            context.snippet(start, end),
            context.fingerprint(entity),
        )

    def _link(self, relation: Relation, source: str, places: dict[EntityKey, int]) -> MentionLink:
        head, tail = relation.head, relation.tail
        return MentionLink(
            relation.label,
            places[head.key],
            places[tail.key],
            relation.symmetric,
            _confidence(relation.score, source),
            source,
            self._context.snippet(min(head.start, tail.start), max(head.end, tail.end)),
        )


def _confidence(score: float | None, source: str) -> float | None:
    return round(float(score), 3) if score is not None and source == PREDICTED else None


def _names(covered: Callable[[str], bool], listed: Iterable[frozenset[str] | None]) -> Names:
    if covered("\0"):  # Only a review of every name covers the name that nothing has.
        return None
    return sorted(filter(covered, {name for names in listed for name in names or ()}))


def one_line(text: str) -> str:
    return " ".join(text.split())


class Context:
    def __init__(self, text: str) -> None:
        self._text = text
        self._breaks = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]
        self._sections = sections(text)
        self._section_starts = [start for start, _ in self._sections]

    def section(self, offset: int) -> str | None:
        place = bisect_right(self._section_starts, offset)
        return (self._sections[place - 1][1] or None) if place else None

    def snippet(self, start: int, end: int) -> str:
        """The statement that holds the range, cut short where it runs far from it."""
        text, (first, last) = self._text, self._statement(start, end)
        low, high = max(first, start - _SNIPPET_REACH), min(last, end + _SNIPPET_REACH)
        before, middle, after = text[low:start], text[start:end], text[end:high]
        if low > first:
            before = "…" + before.split(" ", 1)[-1]
        if high < last:
            after = after.rsplit(" ", 1)[0] + "…"
        if len(middle) > 4 * _SNIPPET_REACH:
            middle = f"{middle[:_SNIPPET_REACH]} … {middle[-_SNIPPET_REACH:]}"
        return _BULLET.sub("", one_line(before + middle + after))

    def fingerprint(self, entity: Entity) -> str:
        """The same for the same mention in the same statement, however it is spaced or cased."""
        text, start, end = self._text, entity.start, entity.end
        first, last = self._statement(start, end)
        before = _BULLET.sub("", one_line(text[max(first, start - _COPY_REACH) : start]) + " ")
        after = text[end : min(last, end + _COPY_REACH)]
        words = "".join(f"{before}\0{text[start:end]}\0{after}".casefold().split()).rstrip(".")
        key = f"{entity.label}\0{words}".encode(errors="replace")
        return blake2b(key, digest_size=8).hexdigest()

    def _statement(self, start: int, end: int) -> Span:
        breaks = self._breaks
        return breaks[bisect_right(breaks, start) - 1], breaks[bisect_left(breaks, end)]
