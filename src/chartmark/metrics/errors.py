"""A model's errors one by one, to be looked at."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from chartmark.core import Document, EntityKey, Span
from chartmark.metrics.counting import outcomes
from chartmark.metrics.matching import counterparts

Kind = Literal["miss", "false alarm", "confusion", "boundary"]
Layer = Literal["entities", "attributes", "relations"]


@dataclass(frozen=True, slots=True)
class Side:
    """A label, and the fragments of its entity, or of the head and the tail of its relation."""

    label: str
    ends: tuple[tuple[Span, ...], ...]


@dataclass(frozen=True, slots=True)
class Error:
    """A miss and a false alarm in the same place are one error: a confusion, or a boundary."""

    note: str
    layer: Layer
    kind: Kind
    gold: Side | None
    predicted: Side | None


def errors_in(gold: Document, predicted: Document, symmetric: Collection[str]) -> Iterator[Error]:
    entities, attributes, relations, _ = outcomes(gold, predicted, False, symmetric)
    becomes = counterparts(dict.fromkeys(entities.false_alarms), dict.fromkeys(entities.misses))
    places: dict[tuple[Layer, object], tuple[list[Side], list[Side]]] = defaultdict(
        lambda: ([], [])
    )

    def add(layer: Layer, place: object, side: int, label: str, *ends: EntityKey) -> None:
        places[layer, place][side].append(Side(label, tuple(key[0] for key in ends)))

    for side, kind in enumerate(("misses", "false_alarms")):
        for key in getattr(entities, kind):
            add("entities", becomes.get(key, key), side, key[1], key)
        # An attribute that goes with a wrong entity is that entity's error.
        for key, name, label in sorted(getattr(attributes, kind)):
            if key in entities.hits:
                add("attributes", (key, name), side, label, key)
        for head, tail, label in getattr(relations, kind):
            pair = frozenset(becomes.get(key, key) for key in (head, tail))
            add("relations", pair, side, label, head, tail)
    for (layer, _), sides in places.items():
        for truth, guess in zip_longest(*sides):
            yield Error(gold.id, layer, _kind(truth, guess), truth, guess)


def _kind(truth: Side | None, guess: Side | None) -> Kind:
    if truth is None or guess is None:
        return "miss" if truth else "false alarm"
    redrawn = truth.label == guess.label and set(truth.ends) != set(guess.ends)
    return "boundary" if redrawn else "confusion"
