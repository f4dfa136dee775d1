"""Two versions of a text side by side, and making one of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from chartmark.core import ChartmarkError, Document, Entity, EntityKey, Relation, Schema
from chartmark.metrics.agreement import shared_reviews
from chartmark.metrics.matching import counterparts, meaning

Choice = Literal["first", "second", "neither"]
Difference = tuple[Sequence[Entity | Relation], Sequence[Entity | Relation]]
"""What each version has in one place: an entity, the links of a pair, or nothing."""

_SIDES = ("first", "second")


class Comparison:
    """Entities that are one edit apart are rivals for one place, and links follow the winner."""

    def __init__(self, first: Document, second: Document) -> None:
        self.versions = first, second
        ours, theirs = ({e.key: e for e in note.entities} for note in self.versions)
        rivals = counterparts(ours, theirs)
        taken = set(rivals.values())
        places = [([ours[key]], [theirs[rivals[key]]] if key in rivals else []) for key in ours]
        places += [([], [entity]) for key, entity in theirs.items() if key not in taken]
        places.sort(key=lambda place: (place[0] or place[1])[0].key)
        self._places = places
        self._place_of: list[dict[EntityKey, int]] = [
            {e.key: n for n, place in enumerate(places) for e in place[side]} for side in (0, 1)
        ]
        self._pairs: dict[tuple[int, ...], tuple[list[Relation], list[Relation]]]
        self._pairs = defaultdict(lambda: ([], []))
        for side, note in enumerate(self.versions):
            for relation in note.relations:
                self._pairs[tuple(sorted(self._ends(relation, side)))][side].append(relation)
        self._disputed: list[int | tuple[int, ...]] = [
            n for n, (a, b) in enumerate(places) if [*map(meaning, a)] != [*map(meaning, b)]
        ]
        self._disputed += (p for p in sorted(self._pairs) if self._said(p, 0) != self._said(p, 1))

    def _ends(self, relation: Relation, side: int) -> tuple[int, int]:
        return self._place_of[side][relation.head.key], self._place_of[side][relation.tail.key]

    def _said(self, pair: tuple[int, ...], side: int) -> set[object]:
        links = self._pairs[pair][side]
        return {(r.label, None if r.symmetric else self._ends(r, side)) for r in links}

    @property
    def differences(self) -> list[Difference]:
        """Those of entities in reading order, and then those of links."""
        return [
            self._places[at] if isinstance(at, int) else self._pairs[at] for at in self._disputed
        ]

    @property
    def needs(self) -> list[list[int]]:
        """For each difference, the positions of those that decide an entity at one of its ends."""
        position = {at: n for n, at in enumerate(self._disputed)}
        return [
            [] if isinstance(at, int) else [position[end] for end in at if end in position]
            for at in self._disputed
        ]

    def merged(self, choices: Sequence[Choice], schema: Schema) -> Document:
        if len(choices) != len(self._disputed):
            raise ChartmarkError(f"Choose for each of the {len(self._disputed)} differences.")
        chosen: Mapping[object, Choice] = dict(zip(self._disputed, choices, strict=True))
        kept = {
            n: entity
            for n, place in enumerate(self._places)
            if (choice := chosen.get(n, "first")) != "neither"
            for entity in place[_SIDES.index(choice)]
        }
        links = []
        for pair, sides in self._pairs.items():
            choice = chosen.get(pair, "first")
            side = choice == "second"
            for old in () if choice == "neither" else sides[side]:
                head, tail = (kept.get(n) for n in self._ends(old, side))
                new = replace(old, head=head, tail=tail) if head and tail else None
                if new and (schema.allows(new) or new.key == old.key):
                    links.append(new)
                elif pair in chosen:
                    raise ChartmarkError(
                        f"A {old.label} link that you kept needs an entity that you dropped or "
                        "gave another label. Change one of those choices."
                    )
        first, second = self.versions
        return replace(
            first,
            entities=tuple(kept.values()),
            relations=tuple(links),
            reviewed=shared_reviews(first, second),
        )
