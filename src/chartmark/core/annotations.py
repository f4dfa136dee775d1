"""What can be said about a note: entities, relations, and how much of it was checked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Final

from chartmark.core.errors import InvalidValueError
from chartmark.core.frozen import EMPTY, FrozenMap

Span = tuple[int, int]
"""A half-open range of code points in the note as imported."""

EntityKey = tuple[tuple[Span, ...], str]
"""What identifies an entity within its note, and sorts it in reading order."""

LAYERS: Final = ("entities", "relations", "attributes")
"""What a schema has names for, and a review vouches for."""

TRUE: Final = "true"
"""The value of a yes-or-no attribute that holds."""

FALSE: Final = "false"
"""The value of any attribute that was assessed and does not apply."""


def merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sort ranges and join those that touch or overlap."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


def widen(span: Span, merged: Sequence[Span]) -> Span:
    """The range grown to hold each of these sorted, disjoint ranges that it cuts."""
    low = bisect_right(merged, span[0], key=itemgetter(1))
    high = bisect_left(merged, span[1], key=itemgetter(0))
    edges = [*span, *(edge for cut in merged[low:high] for edge in cut)]
    return min(edges), max(edges)


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled mention of one or more fragments. Equality ignores the score."""

    label: str
    fragments: tuple[Span, ...]
    attributes: Mapping[str, str] = field(default=EMPTY, hash=False)
    code: str | None = field(default=None, hash=False)
    score: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        previous = -1
        for start, end in self.fragments:
            if not previous < start < end:
                previous = -1
                break
            previous = end
        if previous < 0:
            raise InvalidValueError(
                f"Bad fragments {self.fragments}: give one or more non-empty ranges "
                "at offsets >= 0, in order, merging any that touch or overlap."
            )
        if not self.label:
            raise InvalidValueError(f"The entity at {self.fragments} has no label.")
        if type(self.attributes) is not FrozenMap:
            object.__setattr__(self, "attributes", FrozenMap(self.attributes))

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    @property
    def key(self) -> EntityKey:
        return self.fragments, self.label

    def quote(self, text: str) -> str:
        """The mention's words in the note's text, with one space between fragments."""
        return " ".join([text[start:end] for start, end in self.fragments])


@dataclass(frozen=True, slots=True)
class Relation:
    """A link from head to tail. A symmetric one keeps its arguments in reading order."""

    label: str
    head: Entity
    tail: Entity
    symmetric: bool = False
    score: float | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        head, tail = self.head, self.tail
        if not self.label:
            raise InvalidValueError(f"The relation from {head.fragments} has no label.")
        if head.fragments == tail.fragments and head.label == tail.label:
            raise InvalidValueError(f"A relation links the entity at {head.fragments} to itself.")
        if self.symmetric and tail.key < head.key:
            object.__setattr__(self, "head", tail)
            object.__setattr__(self, "tail", head)

    @property
    def key(self) -> tuple[EntityKey, EntityKey, str]:
        return self.head.key, self.tail.key, self.label


@dataclass(frozen=True, slots=True)
class Review:
    """A person confirmed that this range is complete for these names. None means every name.

    A name left out is unknown here, not absent. An unlinked pair counts as unrelated only
    when one review holds both of its entities.
    """

    start: int
    end: int
    entities: frozenset[str] | None = None
    relations: frozenset[str] | None = None
    attributes: frozenset[str] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end:
            raise InvalidValueError(f"Bad reviewed range {self.start}-{self.end}.")

    def holds(self, entity: Entity) -> bool:
        return self.start <= entity.start and entity.end <= self.end


@dataclass(frozen=True, slots=True)
class Judgement:
    """A person judged this pair for these relation labels (None: all of them).

    The pair has the relations that the note lists for it and no other; with none listed,
    the answer was "no".
    """

    first: Entity
    second: Entity
    relations: frozenset[str] | None = None

    def __post_init__(self) -> None:
        first, second = self.first, self.second
        if second.key < first.key:
            object.__setattr__(self, "first", second)
            object.__setattr__(self, "second", first)


def includes(names: frozenset[str] | None, name: str) -> bool:
    """Whether the names of a review or judgement, where None means all, include this one."""
    return names is None or name in names
