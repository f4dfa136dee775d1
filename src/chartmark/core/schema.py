"""The labels a project uses and how they may combine."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from chartmark.core.annotations import FALSE, TRUE, merge_spans
from chartmark.core.document import Document
from chartmark.core.errors import InvalidValueError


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
    def attribute_names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    def fully_reviewed(self, document: Document) -> bool:
        """Whether all of the note's text was confirmed for everything in this schema."""
        spans = [
            (review.start, review.end)
            for review in document.reviewed
            if (review.entities is None or review.entities.issuperset(self.entity_labels))
            and (review.relations is None or review.relations.issuperset(self.relation_labels))
            and (review.attributes is None or review.attributes.issuperset(self.attribute_names))
        ]
        edges = [0, *(edge for span in merge_spans(spans) for edge in span), len(document.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return bool(spans) and not any(document.text[a:b].strip() for a, b in gaps)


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
