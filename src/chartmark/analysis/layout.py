"""The columns of the tables, as the schema and the notes' contents decide them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol

from chartmark.analysis.mentions import Piece
from chartmark.clinical.assertions import denials, tests_negation
from chartmark.core import FALSE, TRUE, AttributeType, EntityType, RelationType, Schema
from chartmark.distant.concepts import Concept, ConceptIndex
from chartmark.tabular.sinks import Cell, Column

Row = dict[Any, Cell]
"""Cells by key: a fixed column's name, or a tuple for one that the data brings."""
Columns = dict[Hashable, Column]
_KINDS: dict[str, Any] = {"": "text", "i": "integer", "n": "number", "d": "date", "t": "time"}


def fixed(spec: str) -> list[tuple[Hashable, Column]]:
    """Columns from names, each text unless it ends in a colon and its kind's first letter."""
    parts = (word.partition(":") for word in spec.split())
    return [(name, Column(name, _KINDS[kind])) for name, _, kind in parts]


def distinct(*groups: Iterable[tuple[Hashable, Column]]) -> Columns:
    """The columns in order. One whose name is taken, in any letter case, gets a number."""
    columns = {key: column for group in groups for key, column in group}
    taken = {key.casefold() for key in columns if isinstance(key, str)}
    for key, column in columns.items():
        if not isinstance(key, str):
            name, number = column.name, 1
            while name.casefold() in taken:
                number += 1
                name = f"{column.name}_{number}"
            taken.add(name.casefold())
            columns[key] = column._replace(name=name)
    return columns


def joined(texts: Iterable[str]) -> str | None:
    return "; ".join(dict.fromkeys(texts)) or None


class TableOptions(Protocol):
    """The part of `WriteOptions` that shapes tables."""

    @property
    def concepts(self) -> Sequence[Concept]: ...

    @property
    def denied_by(self) -> Sequence[str]: ...

    @property
    def table_kind(self) -> str: ...


class Survey:
    """The names that the notes use, which a schema may lack."""

    def __init__(self) -> None:
        self.meta: dict[str, None] = {}
        self._labels: set[str] = set()
        self._values: set[tuple[str, str, str]] = set()
        self._links: set[tuple[str, str, str, bool]] = set()

    def add(self, piece: Piece) -> None:
        self.meta.update(dict.fromkeys(piece.meta))
        mentions = piece.mentions
        for mention in mentions:
            self._labels.add(label := mention.label)
            self._values.update([(k, v, label) for k, v in mention.attributes.items()])
        for link in piece.links:
            ends = mentions[link.head].label, mentions[link.tail].label
            self._links.add((link.label, *ends, link.symmetric))

    def extend(self, schema: Schema) -> Schema:
        values = {kind.name: kind.values for kind in schema.attributes}
        seen = sorted(self._values)
        for name, value, _ in seen:
            if value != FALSE and name not in values:
                values[name] = (value,)
        return Schema.joining(
            [*schema.entities, *map(EntityType, sorted(self._labels))],
            [
                *schema.relations,
                *(RelationType(name, ((a, b),), both) for name, a, b, both in sorted(self._links)),
            ],
            [
                *schema.attributes,
                *(
                    AttributeType(name, (label,), values.get(name, ()) if v == FALSE else (v,))
                    for name, v, label in seen
                ),
            ],
        )


class TableLayout:
    def __init__(self, schema: Schema | None, survey: Survey, options: TableOptions) -> None:
        given, schema = schema, survey.extend(schema or Schema())
        self.schema, self.sought = schema, frozenset((given or schema).entity_labels)
        self.meta = list(survey.meta)
        self.concepts = ConceptIndex(options.concepts)
        self.denials = denials(schema.attributes, options.denied_by)
        self.attributes = {
            label: [kind for kind in schema.attributes if kind.applies_to(label)]
            for label in schema.entity_labels
        }
        self.deniable = self._having(self.denials)
        """The labels that some attribute can deny."""
        self.affirmable = self._having(
            self.denials
            if options.denied_by
            else [kind.name for kind in schema.attributes if tests_negation(kind, self.denials)]
        )
        self.heads = _heads(schema)
        self.links = _link_names(schema, self.heads)
        details = {other for _, other, _ in self.links} - self.heads - self.deniable
        # Without attributes, nothing tells a dose from an adverse event, so every label stays.
        self.findings = [x for x in schema.entity_labels if not (self.deniable and x in details)]
        """The labels that say something of a patient by themselves, as a dose does not."""

    def _having(self, names: Iterable[str]) -> set[str]:
        wanted = set(names)
        return {x for x, kinds in self.attributes.items() if any(k.name in wanted for k in kinds)}


def shown(kind: AttributeType, value: str) -> str:
    if value == FALSE:
        return "none" if kind.values and TRUE not in kind.values else "no"
    return "yes" if value == TRUE else value


def _heads(schema: Schema) -> set[str]:
    """The declared heads, or else the labels with over half as many partners as any of theirs."""
    if declared := {entity.name for entity in schema.entities if entity.head}:
        return declared
    partners: dict[str, set[str]] = defaultdict(set)
    for kind in schema.relations:
        for first, second in kind.arguments:
            partners[first].add(second)
            partners[second].add(first)
    return {
        label
        for label in schema.entity_labels
        if all(2 * len(partners[label]) > len(partners[other]) for other in partners[label])
    }


def _link_names(schema: Schema, heads: set[str]) -> dict[tuple[str, str, bool], str]:
    """A column's name for each relation label, other end's label, and whether it points to it."""
    ends = [
        (kind, other, outward or kind.symmetric)
        for kind in schema.relations
        for first, second in kind.arguments
        for own, other, outward in ((first, second, True), (second, first, False))
        if own in heads
    ]
    names = {}
    for kind, other, outward in ends:
        if other in heads:
            name = kind.name if outward else f"{kind.name}_from"
        elif all(rival is kind for rival, label, _ in ends if label == other):
            name = other
        else:
            name = f"{other}_{kind.name}"
        names[kind.name, other, outward] = name
        if kind.symmetric:
            names[kind.name, other, False] = name
    return names
