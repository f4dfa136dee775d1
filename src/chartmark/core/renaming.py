"""Renaming and merging labels in schemas and documents."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from chartmark.core.annotations import FALSE, LAYERS, Entity, Review
from chartmark.core.document import Document
from chartmark.core.frozen import EMPTY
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

    def then(self, later: "Renames") -> "Renames":
        """These followed by the later ones."""

        def both(layer: str) -> dict[str, str]:
            first, second = self.of(layer), later.of(layer)
            names = {**second, **{old: second.get(new, new) for old, new in first.items()}}
            return {old: new for old, new in names.items() if old != new}

        return Renames(*map(both, LAYERS))

    def values(
        self, attributes: Mapping[str, str], first: Mapping[str, str] = EMPTY
    ) -> dict[str, str]:
        """Attributes under their new names. Of merged ones, the first that holds wins."""
        found = dict(first)
        for old, value in attributes.items():
            name = self.attributes.get(old, old)
            if found.get(name, FALSE) == FALSE:
                found[name] = value
        return found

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


def rename(document: Document, renames: Renames) -> Document:
    """The document under the new names. What was checked for one part is for a merged name."""
    merged: dict[object, Entity] = {}

    def key(entity: Entity) -> tuple[object, str]:
        return entity.fragments, renames.entities.get(entity.label, entity.label)

    def names(layer: str, old: frozenset[str] | None) -> frozenset[str] | None:
        return old and frozenset(renames.of(layer).get(name, name) for name in old)

    for entity in document.entities:
        first = merged.get(key(entity))
        attributes = renames.values(entity.attributes, first.attributes if first else EMPTY)
        code = (first and first.code) or entity.code
        merged[key(entity)] = Entity(
            key(entity)[1], entity.fragments, attributes, code, entity.score
        )
    document = document.map_entities(lambda entity: merged[key(entity)])
    relations = (
        replace(r, label=renames.relations.get(r.label, r.label)) for r in document.relations
    )
    reviews = (
        Review(r.start, r.end, *(names(layer, getattr(r, layer)) for layer in LAYERS))
        for r in document.reviewed
    )
    judgements = (
        replace(j, relations=names("relations", j.relations)) for j in document.judgements
    )
    return replace(
        document,
        relations=tuple({relation.key: relation for relation in relations}.values()),
        reviewed=tuple(dict.fromkeys(reviews)),
        judgements=tuple(dict.fromkeys(judgements)),
    )
