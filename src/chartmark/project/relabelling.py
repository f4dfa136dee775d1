"""What a change of labels makes of one note: what was checked stays so, and nothing more."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from chartmark.core import (
    FALSE,
    LAYERS,
    TRUE,
    Document,
    Entity,
    Judgement,
    Review,
    Schema,
    includes,
)
from chartmark.core.coverage import Coverage
from chartmark.core.renaming import Renames, rename
from chartmark.core.review_gaps import Gap, with_gaps

Name = tuple[str, str]
"""A layer, and a name in it."""


def names_in(document: Document) -> Iterator[Name]:
    """Those that it has marks of."""
    for entity in document.entities:
        yield "entities", entity.label
        yield from (("attributes", k) for k, value in entity.attributes.items() if value != FALSE)
    yield from (("relations", relation.label) for relation in document.relations)


@dataclass(frozen=True)
class LabelChange:
    old: Schema
    new: Schema
    """Both with their retired labels."""
    renames: Renames
    restored: Set[str] = frozenset()
    """Entity labels that come back from retirement, by their old names."""
    marked: Set[Name] = frozenset()
    """Of the names that are merged, those that have marks."""
    recheck: bool = False
    """Whether text is complete for a merged label only if it was checked for each marked part."""

    @cached_property
    def merged(self) -> Mapping[Name, frozenset[str]]:
        """The old names of each new one that has several."""
        parts: dict[Name, frozenset[str]] = {}
        for layer in LAYERS:
            for item in getattr(self.old, layer):
                key = layer, self.renames.of(layer).get(item.name, item.name)
                parts[key] = parts.get(key, frozenset()) | {item.name}
        return {key: names for key, names in parts.items() if len(names) > 1}

    def applied(self, note: Document) -> Document:
        if not note.entities and not self.renames:
            return note
        counted = replace(
            note,
            reviewed=tuple(
                Review(r.start, r.end, *(self._counted(x, getattr(r, x)) for x in LAYERS))
                for r in note.reviewed
            ),
            judgements=tuple(filter(None, map(self._judged, note.judgements))),
        )
        gaps = [*self._attribute_gaps(counted), *self._link_gaps(counted)]
        unknown = {(entity.key, name) for layer, name, entity in gaps if layer == "attributes"}

        def without_stale_answers(e: Entity) -> Entity:
            stale = {k for k, v in e.attributes.items() if v == FALSE and (e.key, k) in unknown}
            kept = {k: v for k, v in e.attributes.items() if k not in stale}
            return replace(e, attributes=kept) if stale else e

        counted = counted.map_entities(without_stale_answers) if unknown else counted
        renamed = rename(counted, self.renames) if self.renames else counted
        return with_gaps(renamed, ((x, self._name(x, name), e) for x, name, e in gaps))

    def _name(self, layer: str, old: str) -> str:
        return self.renames.of(layer).get(old, old)

    def _counted(self, layer: str, names: frozenset[str] | None) -> frozenset[str] | None:
        """The names less those that do not vouch for what they are merged into."""
        for (own, target), parts in self.merged.items():
            if names and own == layer:
                used = {part for part in parts if (layer, part) in self.marked}
                enough = not used or names & parts & {*used, target}
                names -= parts if not enough or (self.recheck and not used <= names) else set()
        return names

    def _attribute_gaps(self, note: Document) -> Iterator[Gap]:
        """Where an attribute can now be given, or has a value more, and has no answer."""
        settled = Coverage(note)
        for entity in note.entities:
            seen = (
                Coverage(self._showing(note, entity)) if entity.label in self.restored else settled
            )
            for parts, able in self._attributes.get(entity.label, ()):
                answered = any(entity.attributes.get(name, FALSE) != FALSE for name in parts)
                checked = any(n in entity.attributes or seen.attribute(entity.key, n) for n in able)
                if not (answered or checked):
                    yield from (("attributes", name, entity) for name in parts)

    def _showing(self, note: Document, entity: Entity) -> Document:
        """The entity with the reviews that were made while its label was shown."""
        reviews = tuple(r for r in note.reviewed if includes(r.entities, entity.label))
        return replace(note, entities=(entity,), relations=(), judgements=(), reviewed=reviews)

    @cached_property
    def _attributes(self) -> Mapping[str, list[tuple[list[str], list[str]]]]:
        """For each old label and each attribute that is new to it in any way: the attribute's old
        names, and those of them under which it could have been given any of its values.
        """
        found: dict[str, list[tuple[list[str], list[str]]]] = {}
        for label in self.old.entity_labels:
            found[label] = []
            for new in self.new.attributes:
                parts = [
                    a for a in self.old.attributes if self._name("attributes", a.name) == new.name
                ]
                able = [a for a in parts if a.applies_to(label)]
                values = {value for a in parts for value in a.values or [TRUE]}
                able = able if values.issuperset(new.values or [TRUE]) else []
                changed = able != parts or label in self.restored
                if changed and new.applies_to(self._name("entities", label)):
                    found[label].append(([a.name for a in parts], [a.name for a in able]))
        return found

    @cached_property
    def _links(self) -> Mapping[frozenset[str], "_Links"]:
        """For each two old labels, where the change affects how they can be linked."""
        joined, found = self.renames.schema(self.old), {}
        for a, b in combinations_with_replacement(self.old.entity_labels, 2):
            ends = self._name("entities", a), self._name("entities", b)
            now, merged = (
                frozenset(x for x in self.old.relation_labels if self._name("relations", x) in new)
                for new in (self.new.links(*ends), joined.links(*ends))
            )
            before = self.old.links(a, b)
            if now - before or (now and {a, b} & self.restored):
                found[frozenset((a, b))] = _Links(before, now, now - merged)
        return found

    def _judged(self, judged: Judgement) -> Judgement | None:
        names = self._counted("relations", judged.relations)
        if names and (
            links := self._links.get(frozenset((judged.first.label, judged.second.label)))
        ):
            names -= links.unchecked(names)
        return None if names == frozenset() else replace(judged, relations=names)

    def _link_gaps(self, note: Document) -> Iterator[Gap]:
        for review in note.reviewed if self._links else ():
            by_label: dict[str, list[Entity]] = {}
            for entity in filter(review.holds, note.entities if review.relations else ()):
                by_label.setdefault(entity.label, []).append(entity)
            for pair in combinations_with_replacement(by_label, 2):
                if frozenset(pair) in self._links and (pair[0] != pair[1] or by_label[pair[0]][1:]):
                    for name, label in self._ends_to_recheck(review, pair):
                        yield from (("relations", name, entity) for entity in by_label[label])

    def _ends_to_recheck(self, review: Review, pair: tuple[str, str]) -> Iterator[tuple[str, str]]:
        """Each relation that the review could not have had for the pair, and one of the two labels.

        One end of a pair is enough to leave it unknown: that which is new to the relation.
        """
        hidden = [x for x in pair if x in self.restored and not includes(review.entities, x)]
        checked = frozenset[str]() if hidden else review.relations or frozenset()
        for name in self._links[frozenset(pair)].unchecked(checked):
            had = {x for r in self.old.relations if r.name == name for p in r.arguments for x in p}
            yield name, min(hidden or pair, key=had.__contains__)


class _Links(NamedTuple):
    """The relations that may link two labels, by their old names."""

    before: frozenset[str]
    now: frozenset[str]
    extended: frozenset[str]
    """Those that a person has extended to them, rather than a merge."""

    def unchecked(self, checked: frozenset[str]) -> frozenset[str]:
        """A merge alone reopens no pair that was answered for some relation that it could have."""
        return self.extended if self.before & checked else self.now
