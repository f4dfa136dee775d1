"""Renaming and merging labels in schemas and documents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from chartmark.core.annotations import FALSE, Entity
from chartmark.core.document import Document
from chartmark.core.schema import Schema


@dataclass(frozen=True, slots=True)
class Renames:
    """New names by old name, for each layer. Names that end up the same are merged."""

    entities: Mapping[str, str] = field(default_factory=dict)
    relations: Mapping[str, str] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.entities or self.relations or self.attributes)

    def of(self, layer: str) -> Mapping[str, str]:
        names: Mapping[str, str] = getattr(self, layer)
        return names

    def schema(self, schema: Schema) -> Schema:
        def label(name: str) -> str:
            return self.entities.get(name, name)

        return Schema.joining(
            (replace(e, name=label(e.name)) for e in schema.entities),
            (
                replace(
                    r,
                    name=self.relations.get(r.name, r.name),
                    arguments=tuple((label(a), label(b)) for a, b in r.arguments),
                )
                for r in schema.relations
            ),
            (
                replace(
                    a, name=self.attributes.get(a.name, a.name), labels=tuple(map(label, a.labels))
                )
                for a in schema.attributes
            ),
        )


def rename(document: Document, renames: Renames, schema: Schema) -> Document:
    """The document under the new names. `schema` holds the old ones."""
    merged: dict[object, Entity] = {}

    def key(entity: Entity) -> tuple[object, str]:
        return entity.fragments, renames.entities.get(entity.label, entity.label)

    for entity in document.entities:
        first = merged.get(key(entity))
        attributes = dict(first.attributes) if first else {}
        for old, value in entity.attributes.items():
            name = renames.attributes.get(old, old)
            if attributes.get(name, FALSE) == FALSE:
                attributes[name] = value
        code = (first and first.code) or entity.code
        merged[key(entity)] = Entity(
            key(entity)[1], entity.fragments, attributes, code, entity.score
        )
    document = document.map_entities(lambda entity: merged[key(entity)])
    relations = (
        replace(r, label=renames.relations.get(r.label, r.label)) for r in document.relations
    )
    return replace(
        document,
        relations=tuple({relation.key: relation for relation in relations}.values()),
        reviewed=tuple(
            replace(
                review,
                entities=_checked(review.entities, renames.entities, schema.entity_labels),
                relations=_checked(review.relations, renames.relations, schema.relation_labels),
                attributes=_checked(review.attributes, renames.attributes, schema.attribute_names),
            )
            for review in document.reviewed
        ),
        judgements=tuple(
            replace(j, relations=_checked(j.relations, renames.relations, schema.relation_labels))
            for j in document.judgements
        ),
    )


def _checked(
    names: frozenset[str] | None, new: Mapping[str, str], every: Iterable[str]
) -> frozenset[str] | None:
    """Text is complete for a merged label only if it was checked for each part of it."""
    if names is None:
        return None
    unchecked = {new.get(name, name) for name in every if name not in names}
    return frozenset(new.get(name, name) for name in names) - unchecked
