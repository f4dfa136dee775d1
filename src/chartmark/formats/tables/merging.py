"""One account of a note from a person's work and a model's. The person's prevails."""

from collections.abc import Callable, Iterable
from functools import partial

from chartmark.core import Document, Entity, EntityKey, EntityType, Relation, Schema, merge_spans
from chartmark.core.coverage import Coverage
from chartmark.formats.tables.context import Context, one_line
from chartmark.formats.tables.pieces import (
    CONFIRMED,
    PARTLY_CONFIRMED,
    PREDICTED,
    Link,
    Mention,
    Names,
    Piece,
)


def merge(note: Document, predicted: Document | None, schema: Schema | None) -> Piece:
    if note.predicted is not None:
        note = note.bare()
    mentions: list[Mention] = []
    links: list[Link] = []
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

    def annotations(self) -> tuple[list[Mention], list[Link]]:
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

    def _link(self, relation: Relation, source: str, places: dict[EntityKey, int]) -> Link:
        head, tail = relation.head, relation.tail
        return Link(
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
