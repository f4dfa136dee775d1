"""Each annotation as a row of its own, so that it has an author and an edit is a difference."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from chartmark.core import Document, Entity, EntityKey, Judgement, Relation, Review

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class Item(NamedTuple):
    kind: str
    body: str
    label: str = ""


def _names(names: frozenset[str] | None) -> list[str] | None:
    return None if names is None else sorted(names)


def _frozen(names: list[str] | None) -> frozenset[str] | None:
    return None if names is None else frozenset(names)


def as_key(value: list[Any]) -> EntityKey:
    return tuple((start, end) for start, end in value[0]), value[1]


def to_items(document: Document) -> Iterator[Item]:
    """Entities, then relations, in the document's order; then reviews and judgements."""
    for e in document.entities:
        yield Item("entity", _encode([e.key, e.attributes, e.code, e.score]), e.label)
    for r in document.relations:
        yield Item("relation", _encode([*r.key, r.symmetric, r.score]), r.label)
    for review in document.reviewed:
        layers = (review.entities, review.relations, review.attributes)
        yield Item("review", _encode([review.start, review.end, *map(_names, layers)]))
    for j in document.judgements:
        yield Item("judgement", _encode([j.first.key, j.second.key, _names(j.relations)]))


def with_items(note: Document, rows: Iterable[tuple[str, str]]) -> Document:
    """The note with the annotations of these (kind, body) rows."""
    bodies: dict[str, list[str]] = {"entity": [], "relation": [], "review": [], "judgement": []}
    for kind, body in rows:
        bodies[kind].append(body)
    parsed = {kind: json.loads(f"[{','.join(group)}]") for kind, group in bodies.items()}
    entities = {}
    for key, attributes, code, score in parsed["entity"]:
        fragments, label = as_key(key)
        entities[fragments, label] = Entity(label, fragments, attributes, code, score)
    return replace(
        note,
        entities=tuple(entities.values()),
        relations=tuple(
            Relation(label, entities[as_key(head)], entities[as_key(tail)], symmetric, score)
            for head, tail, label, symmetric, score in parsed["relation"]
        ),
        reviewed=tuple(
            Review(start, end, *map(_frozen, layers))
            for start, end, *layers in sorted(parsed["review"], key=lambda row: row[:2])
        ),
        judgements=tuple(
            Judgement(entities[as_key(first)], entities[as_key(second)], _frozen(names))
            for first, second, names in parsed["judgement"]
        ),
    )


def keys(document: Document) -> list[object]:
    """What identifies each entity and relation, in the order of `to_items`."""
    return [*(e.key for e in document.entities), *(r.key for r in document.relations)]


def named(
    entities: Iterable[Entity], ids: Mapping[EntityKey, str], taken: Iterable[str] = ()
) -> dict[EntityKey, str]:
    """An id for each entity: the one that it has, or else the first that is free."""
    used = {*ids.values(), *taken}
    free = (id for number in count(1) if (id := f"T{number}") not in used)
    return {entity.key: ids.get(entity.key) or next(free) for entity in entities}


def identities(document: Document, ids: Mapping[EntityKey, str]) -> list[object]:
    """What each item is, whatever its entities' labels and edges, in the order of `to_items`."""
    return [
        *(ids[e.key] for e in document.entities),
        *(("relation", *sorted((ids[r.head.key], ids[r.tail.key]))) for r in document.relations),
        *document.reviewed,
        *(("pair", *sorted((ids[j.first.key], ids[j.second.key]))) for j in document.judgements),
    ]


def key_of(kind: str, body: str) -> object:
    """The key of a stored entity or relation."""
    first, second, label, *_ = json.loads(body)
    return as_key(first) if kind == "entity" else (as_key(first), as_key(second), label)


def pack(document: Document) -> str:
    """All of a note's annotations as one value, for suggestions, which have no author."""
    return _encode([item[:2] for item in to_items(document)])


def unpack(note: Document, packed: str | None) -> Document:
    return with_items(note.bare(), json.loads(packed or "[]"))
