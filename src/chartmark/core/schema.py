"""The labels a project uses and how they may combine."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from chartmark.core.annotations import FALSE, TRUE, Relation, Span, merge_spans
from chartmark.core.document import Document
from chartmark.core.errors import InvalidValueError

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f-\x9f\u200b\ufeff]")


@dataclass(frozen=True, slots=True)
class EntityType:
    """An entity label. A `head` label is one that others describe, as a dose describes a drug."""

    name: str
    description: str = ""
    colour: str | None = None
    key: str | None = None
    head: bool = False


@dataclass(frozen=True, slots=True)
class RelationType:
    """A relation label with the (head label, tail label) pairs it may link."""

    name: str
    arguments: tuple[tuple[str, str], ...]
    symmetric: bool = False
    description: str = ""

    def allows(self, head: str, tail: str) -> bool:
        return (head, tail) in self.arguments or (self.symmetric and (tail, head) in self.arguments)


@dataclass(frozen=True, slots=True)
class AttributeType:
    """An attribute of these entity labels (none: all). Without values it is yes or no."""

    name: str
    labels: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    description: str = ""

    def applies_to(self, label: str) -> bool:
        return not self.labels or label in self.labels

    def allows(self, value: str | None) -> bool:
        return value in (FALSE, *(self.values or [TRUE]))


@dataclass(frozen=True, slots=True)
class Schema:
    entities: tuple[EntityType, ...] = ()
    relations: tuple[RelationType, ...] = ()
    attributes: tuple[AttributeType, ...] = ()

    def __post_init__(self) -> None:
        for kind, names in (
            ("entity label", self.entity_labels),
            ("relation label", self.relation_labels),
            ("attribute", self.attribute_names),
            ("key", [entity.key for entity in self.entities if entity.key]),
        ):
            for name, count in Counter(names).items():
                if not name.strip():
                    raise InvalidValueError(f"The schema has an empty {kind}.")
                if count > 1:
                    raise InvalidValueError(f"The schema has the {kind} {name!r} twice.")
        users = [(r.name, [x for pair in r.arguments for x in pair]) for r in self.relations]
        for name, labels in users + [(a.name, list(a.labels)) for a in self.attributes]:
            if unknown := set(labels).difference(self.entity_labels):
                raise InvalidValueError(
                    f"{name!r} names the entity label {min(unknown)!r}, which the schema lacks. "
                    f"Its entity labels are: {', '.join(self.entity_labels) or 'none'}."
                )

    @property
    def entity_labels(self) -> tuple[str, ...]:
        return tuple(entity.name for entity in self.entities)

    @property
    def relation_labels(self) -> tuple[str, ...]:
        return tuple(relation.name for relation in self.relations)

    @property
    def symmetric_labels(self) -> tuple[str, ...]:
        return tuple(relation.name for relation in self.relations if relation.symmetric)

    @property
    def attribute_names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @classmethod
    def joining(
        cls,
        entities: Iterable[EntityType],
        relations: Iterable[RelationType],
        attributes: Iterable[AttributeType],
    ) -> "Schema":
        """A schema in which types of the same name are one, allowing what any of them does."""
        labels: dict[str, EntityType] = {}
        for entity in entities:
            labels.setdefault(entity.name, entity)
        links: dict[str, RelationType] = {}
        for new in relations:
            old = links.setdefault(new.name, replace(new, arguments=()))
            for pair in new.arguments:
                if not old.allows(*pair):
                    old = links[new.name] = replace(old, arguments=(*old.arguments, pair))
        traits: dict[str, AttributeType] = {}
        for trait in attributes:
            first = traits.get(trait.name, trait)
            values = dict.fromkeys((*(first.values or [TRUE]), *(trait.values or [TRUE])))
            owners = (*first.labels, *trait.labels) if first.labels and trait.labels else ()
            traits[trait.name] = replace(
                first,
                labels=tuple(dict.fromkeys(owners)),
                values=() if list(values) == [TRUE] else tuple(values),
            )
        return cls(tuple(labels.values()), tuple(links.values()), tuple(traits.values()))

    def union(self, other: "Schema") -> "Schema":
        return Schema.joining(
            self.entities + other.entities,
            self.relations + other.relations,
            self.attributes + other.attributes,
        )

    def without(
        self, entities: Collection[str], relations: Collection[str], attributes: Collection[str]
    ) -> "Schema":
        """The schema less these names, and less what then has no label left to apply to."""
        links = (
            replace(r, arguments=tuple(p for p in r.arguments if not set(p) & set(entities)))
            for r in self.relations
        )
        traits = (
            (replace(a, labels=tuple(x for x in a.labels if x not in entities)), bool(a.labels))
            for a in self.attributes
        )
        return Schema(
            tuple(entity for entity in self.entities if entity.name not in entities),
            tuple(r for r in links if r.arguments and r.name not in relations),
            tuple(a for a, few in traits if a.name not in attributes and (a.labels or not few)),
        )

    def only(self, labels: Collection[str] | None) -> "Schema":
        """These entity and relation labels, with the entities that the relations link."""
        if labels is None:
            return self
        links = [relation for relation in self.relations if relation.name in labels]
        kept = {*labels, *(x for relation in links for pair in relation.arguments for x in pair)}
        return self.without(
            set(self.entity_labels) - kept, set(self.relation_labels) - set(labels), ()
        )

    def allows(self, relation: Relation) -> bool:
        ends = relation.head.label, relation.tail.label
        return any(kind.name == relation.label and kind.allows(*ends) for kind in self.relations)

    def links(self, first: str, second: str) -> frozenset[str]:
        """The relation labels that may link entities with these labels, either way."""
        found = (r for r in self.relations if r.allows(first, second) or r.allows(second, first))
        return frozenset(relation.name for relation in found)

    def restrict(self, document: Document) -> Document:
        """The note with only the entities and relations whose labels are in this schema."""
        labels, links = set(self.entity_labels), set(self.relation_labels)
        if any(entity.label not in labels for entity in document.entities):
            document = document.map_entities(lambda e: e if e.label in labels else None)
        kept = tuple(relation for relation in document.relations if relation.label in links)
        return document if kept == document.relations else replace(document, relations=kept)

    def trim(self, document: Document) -> Document:
        """The same, with only this schema's attributes too."""
        names, kept = set(self.attribute_names), self.restrict(document)
        if all(entity.attributes.keys() <= names for entity in kept.entities):
            return kept
        return kept.map_entities(
            lambda e: replace(e, attributes={k: v for k, v in e.attributes.items() if k in names})
        )

    def reviewed_spans(self, document: Document) -> tuple[Span, ...]:
        """The ranges of the note that were confirmed for everything in this schema."""
        return merge_spans(
            (review.start, review.end)
            for review in document.reviewed
            if (review.entities is None or review.entities.issuperset(self.entity_labels))
            and (review.relations is None or review.relations.issuperset(self.relation_labels))
            and (review.attributes is None or review.attributes.issuperset(self.attribute_names))
        )

    def fully_reviewed(self, document: Document, start: int = 0, end: int | None = None) -> bool:
        """Whether those ranges leave no text out, in the whole note or in a part of it."""
        spans, end = self.reviewed_spans(document), len(document.text) if end is None else end
        edges = [0, *(edge for span in spans for edge in span), len(document.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return bool(spans) and not any(
            _VISIBLE.search(document.text, max(a, start), min(b, end)) for a, b in gaps
        )


def infer_schema(documents: Iterable[Document]) -> Schema:
    """The smallest schema that allows every annotation in the documents."""
    labels: set[str] = set()
    arguments: dict[str, set[tuple[str, str]]] = defaultdict(set)
    directed: set[str] = set()
    owners: dict[str, set[str]] = defaultdict(set)
    values: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        for entity in document.entities:
            labels.add(entity.label)
            for name, value in entity.attributes.items():
                owners[name].add(entity.label)
                values[name].add(value)
        for relation in document.relations:
            arguments[relation.label].add((relation.head.label, relation.tail.label))
            if not relation.symmetric:
                directed.add(relation.label)
    choices = {name: found - {FALSE} for name, found in values.items()}
    return Schema(
        tuple(EntityType(label) for label in sorted(labels)),
        tuple(
            RelationType(name, tuple(sorted(pairs)), symmetric=name not in directed)
            for name, pairs in sorted(arguments.items())
        ),
        tuple(
            AttributeType(
                name, tuple(sorted(owners[name])), () if found <= {TRUE} else tuple(sorted(found))
            )
            for name, found in sorted(choices.items())
        ),
    )
