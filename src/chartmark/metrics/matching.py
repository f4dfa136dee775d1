"""Which prediction answers which gold annotation."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import TypeVar

from chartmark.core import FALSE, Entity, EntityKey

K = TypeVar("K", bound=Hashable)


def overlaps(
    gold: Iterable[EntityKey], predicted: Iterable[EntityKey]
) -> dict[EntityKey, list[EntityKey]]:
    """For each gold entity, the predictions of its label that share a character with it."""
    pieces = sorted(
        (key[1], start, end, is_gold, key)
        for is_gold, keys in ((True, gold), (False, predicted))
        for key in keys
        for start, end in key[0]
    )
    found: dict[EntityKey, set[EntityKey]] = defaultdict(set)
    unfinished: dict[tuple[str, bool], list[tuple[int, EntityKey]]] = defaultdict(list)
    for label, start, end, is_gold, key in pieces:
        others = unfinished[label, not is_gold]
        others[:] = [piece for piece in others if piece[0] > start]
        for _, other in others:
            found[key if is_gold else other].add(other if is_gold else key)
        unfinished[label, is_gold].append((end, key))
    return {key: sorted(partners) for key, partners in found.items()}


def match(
    gold: Collection[K], predicted: Collection[K], near: Callable[[K], Iterable[K]] | None
) -> dict[K, K]:
    """Pair gold items with predictions, one to one: equal ones, then as many near ones as can be.

    Equal items are never parted to make more pairs, so a strict hit is always a lenient one.
    """
    exact = {item: item for item in gold if item in predicted}
    if near is None:
        return exact
    options = {
        item: [other for other in near(item) if other in predicted and other not in exact]
        for item in gold
        if item not in exact
    }
    return exact | _largest_matching(options)


def counterparts(
    suggested: Collection[EntityKey], wanted: Collection[EntityKey]
) -> dict[EntityKey, EntityKey]:
    """What each suggestion becomes, if it is right or one edit away. The others are deleted."""
    resized, relabelled = overlaps(suggested, wanted), defaultdict(list)
    for key in wanted:
        relabelled[key[0]].append(key)
    return match(suggested, wanted, lambda key: (*relabelled[key[0]], *resized.get(key, ())))


def meaning(entity: Entity) -> object:
    """Equal for entities that need no edit to make one the other."""
    return entity.key, frozenset(item for item in entity.attributes.items() if item[1] != FALSE)


def _largest_matching(options: Mapping[K, list[K]]) -> dict[K, K]:
    partner: dict[K, K] = {}
    owner: dict[K, K] = {}
    for root in options:
        for item, other in _augmenting_path(root, options, partner, owner):
            partner[item], owner[other] = other, item
    return partner


def _augmenting_path(
    root: K, options: Mapping[K, list[K]], partner: Mapping[K, K], owner: Mapping[K, K]
) -> list[tuple[K, K]]:
    """New pairs that give `root` a partner by moving others along; none if there is no room."""
    # Breadth first, because a long chain of overlaps would overflow a recursive search.
    reached_from: dict[K, K] = {}
    queue = deque([root])
    while queue:
        item = queue.popleft()
        for other in options[item]:
            if other in reached_from:
                continue
            reached_from[other] = item
            if other in owner:
                queue.append(owner[other])
                continue
            path = [(item, other)]
            while item != root:
                other = partner[item]
                item = reached_from[other]
                path.append((item, other))
            return path
    return []
