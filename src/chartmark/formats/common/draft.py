"""Building a document from annotations that refer to one another by id."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from chartmark.core import (
    FALSE,
    TRUE,
    Document,
    Entity,
    EntityKey,
    Relation,
    Review,
    Span,
    merge_spans,
)
from chartmark.formats.common.quotes import Quote, check_quotes
from chartmark.formats.common.source import SourceFile


class Draft:
    """A fully reviewed note as a reader finds it. Repeats are merged and counted.

    Offsets that are `ours`, as chartmark wrote them, may cut words without a quote to show for it.
    """

    def __init__(self, file: SourceFile, *, ours: bool = False) -> None:
        self.file, self._ours = file, ours
        self._unquoted: list[EntityKey] = []
        self.quotes: list[Quote] = []
        self._keys: dict[str, EntityKey] = {}
        self._entities: dict[EntityKey, Entity] = {}
        self._lines: dict[EntityKey, int | None] = {}
        self._relations: list[tuple[str, EntityKey, EntityKey, bool, float | None]] = []

    def __contains__(self, id_: str) -> bool:
        return id_ in self._keys

    def entity(
        self,
        line: int | None,
        id_: str,
        label: str,
        spans: Sequence[Span],
        quote: str | None,
        score: float | None = None,
    ) -> None:
        if not label:
            raise self.file.error(line, "This entity has no label")
        if any(not 0 <= start <= end for start, end in spans):
            raise self.file.error(line, "This entity ends before it starts")
        key = merge_spans(span for span in spans if span[0] < span[1]), label
        if self._keys.setdefault(id_, key) != key:
            raise self.file.error(line, "An earlier entity has the same id", "Renumber one")
        if not key[0]:
            self.file.loss.add("entity of no length dropped")
            return
        if quote:
            self.quotes.append(Quote(line, spans, quote))
        elif not self._ours:
            self._unquoted.append(key)
        if key in self._entities:
            self.file.loss.add("repeated entity merged")
        else:
            self._entities[key], self._lines[key] = Entity(label, key[0], score=score), line

    def alias(self, line: int | None, id_: str, target: str) -> None:
        self._keys[id_] = self._key(line, target)

    def attribute(self, line: int | None, id_: str, name: str, value: str) -> None:
        if value.lower() in (TRUE, FALSE):  # Or "False" would be a value that applies.
            value = value.lower()
        entity = self._entities.get(self._key(line, id_))
        if entity is None:
            self.file.loss.add("attribute of a dropped entity dropped")
        elif name not in entity.attributes:
            attributes = {**entity.attributes, name: value}
            self._entities[entity.key] = replace(entity, attributes=attributes)
        elif entity.attributes[name] != value:
            self.file.loss.add(f"second value of the attribute {name!r} dropped")

    def code(self, line: int | None, id_: str, code: str) -> None:
        entity = self._entities.get(self._key(line, id_))
        if entity is None:
            self.file.loss.add("code of a dropped entity dropped")
        elif entity.code is None:
            self._entities[entity.key] = replace(entity, code=code)
        elif entity.code != code:
            self.file.loss.add("second concept code of an entity dropped")

    def relation(
        self,
        line: int | None,
        label: str,
        head: str,
        tail: str,
        symmetric: bool,
        score: float | None = None,
    ) -> None:
        ends = self._key(line, head), self._key(line, tail)
        self._relations.append((label, *ends, symmetric, score))

    def label(self, given: str, kind: Literal["entity", "relation"]) -> str:
        """The label given, or a general one where a tool allows an annotation to have none."""
        general = "Entity" if kind == "entity" else "Related"
        self.file.loss.add(f"{kind} with no label read as {general!r}", not given.strip())
        return given.strip() or general

    def document(self, id_: str, text: str, sentences: tuple[Span, ...] = ()) -> Document:
        check_quotes(self.quotes, text, self.file)
        for key, entity in self._entities.items():
            if entity.end > len(text):
                cause = f"This entity ends at {entity.end} but the note has {len(text)} characters"
                remedy = "Restore the original text, line endings included"
                raise self.file.error(self._lines[key], cause, remedy)
        if unquoted := self._unquoted:
            spans = [span for fragments, _ in unquoted for span in fragments]
            self.file.check_unquoted(spans, text, self._lines[unquoted[0]])
        entities, reviewed = tuple(self._entities.values()), (Review(0, len(text)),)
        return Document(id_, text, entities, self._linked(), reviewed, sentences=sentences)

    def _key(self, line: int | None, id_: str) -> EntityKey:
        if id_ not in self._keys:
            cause = "This refers to an id that no entity of the note has"
            raise self.file.error(line, cause, "Restore the entity, or remove the reference")
        return self._keys[id_]

    def _linked(self) -> tuple[Relation, ...]:
        kept: dict[object, Relation] = {}
        for label, head, tail, symmetric, score in self._relations:
            if head == tail:
                self.file.loss.add("relation from an entity to itself dropped")
            elif head not in self._entities or tail not in self._entities:
                self.file.loss.add("relation of a dropped entity dropped")
            else:
                ends = self._entities[head], self._entities[tail]
                relation = Relation(label, *ends, symmetric, score)
                if kept.setdefault(relation.key, relation) is not relation:
                    self.file.loss.add("repeated relation merged")
        return tuple(kept.values())


def as_predicted(document: Document, model: str, file: SourceFile) -> Document:
    file.loss.add("note that nobody confirmed read as predicted")
    return replace(document, reviewed=(), predicted=model)


def without_layers(document: Document, *layers: Literal["relations", "attributes"]) -> Document:
    """The note with these left unknown, because its tool never asked about them."""
    unknown: dict[str, Any] = dict.fromkeys(layers, frozenset())
    return replace(document, reviewed=tuple(replace(r, **unknown) for r in document.reviewed))
