"""Two versions of a text side by side, and making one of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from chartmark.core import (
    FALSE,
    ChartmarkError,
    Document,
    Entity,
    EntityKey,
    Relation,
    Review,
    Schema,
)
from chartmark.core.coverage import Coverage
from chartmark.core.errors import ForbiddenError
from chartmark.metrics.agreement import shared_reviews
from chartmark.metrics.matching import counterparts, meaning
from chartmark.project.workbench.doubling import version_of
from chartmark.project.workbench.following import follow
from chartmark.store import Connection, annotations, doubles, history, items, notes, settings, users
from chartmark.store.notes import Note

Choice = Literal["first", "second", "neither"]
Difference = tuple[Sequence[Entity | Relation], Sequence[Entity | Relation]]
"""What each version has in one place: an entity, the links of a pair, or nothing."""

_SIDES = ("first", "second")


class SettledError(ChartmarkError):
    def __init__(self) -> None:
        super().__init__("This was settled, or the labels changed, since you opened it.")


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


def comparison(db: Connection, number: int) -> Comparison:
    return Comparison(*(version_of(db, task) for task in doubles.versions(db, number)))


def compare_if_complete(db: Connection, number: int, author: str) -> None:
    """Versions that agree need no reviewer."""
    if doubles.state(db, number) == "open" and len(found := doubles.versions(db, number)) == 2:
        both = comparison(db, number)
        if both.differences:
            doubles.close(db, number, "disputed", author)
        else:
            authors = " and ".join(dict.fromkeys(str(task.author) for task in found))
            _adopt(db, number, both.merged([], settings.load(db).schema), authors, "agreed")


def settle(
    db: Connection, number: int, choices: Sequence[Choice], schema_revision: int, author: str
) -> None:
    config = settings.load(db)
    if doubles.state(db, number) != "disputed" or schema_revision != config.schema_revision:
        raise SettledError
    _adopt(db, number, comparison(db, number).merged(choices, config.schema), author, "settled")


def accept_single(db: Connection, author: str) -> int:
    """Stop waiting for second versions, use the first ones as they are, and count them."""
    alone = doubles.numbers(db, "open")
    for number in alone:
        (task,) = doubles.versions(db, number)
        _adopt(db, number, version_of(db, task), str(task.author), "single")
    history.record(db, author, "accept single versions", {"texts": len(alone)})
    return len(alone)


def _adopt(
    db: Connection, number: int, version: Document, author: str, state: doubles.State
) -> None:
    """Make the version the note's own, in place of whatever that has where the version is sure."""
    note = notes.load(db, doubles.versions(db, number)[0].question.note)
    own, settled = {e.key: e for e in version.entities}, Coverage(version)
    kept = note.document.map_entities(
        lambda e: own.get(e.key, None if settled.entity(e.key) else e)
    )
    entities = {entity.key: entity for entity in kept.entities} | own
    relations = {r.key: r for r in kept.relations if not settled.relation(*r.key)}
    relations |= {relation.key: relation for relation in version.relations}
    new = replace(
        kept,
        entities=tuple(entities.values()),
        relations=tuple(relations.values()),
        reviewed=tuple(dict.fromkeys((*kept.reviewed, *version.reviewed))),
    )
    drafts = note.drafts.intersection(items.keys(new)).difference(items.keys(version))
    schema = settings.load(db).schema
    saved = annotations.save(db, note, new, schema, author, f"adopt {state}", drafts)
    doubles.close(db, number, state, author)
    follow(db, note, saved, schema, author)


def check_not_overruled(db: Connection, old: Note, new: Note, author: str) -> None:
    """What two people agreed on, or a reviewer settled, is for a reviewer to change."""
    decided = doubles.decided_in(db, old.number)
    for number in () if not decided or users.may(db, author, "reviewer") else decided:
        reviews = shared_reviews(*(version_of(db, task) for task in doubles.versions(db, number)))
        lost = set(old.document.reviewed).difference(new.document.reviewed)
        if _says(old, reviews) != _says(new, reviews) or any(
            r.start < own.end and own.start < r.end for r in lost for own in reviews
        ):
            raise ForbiddenError(
                "Two people annotated this text and it is settled, so only a reviewer may change "
                "it. Flag it, with a comment."
            )


def _says(note: Note, reviews: tuple[Review, ...]) -> set[object]:
    """The note's confirmed annotations that these reviews cover."""
    work = note.confirmed
    settled = Coverage(replace(work.bare(), reviewed=reviews))
    return {
        *(e.key for e in work.entities if settled.entity(e.key)),
        *(r.key for r in work.relations if settled.relation(*r.key)),
        *(
            (e.key, name, value)
            for e in work.entities
            for name, value in e.attributes.items()
            if value != FALSE and settled.attribute(e.key, name)
        ),
    }
