"""What a gold note can vouch for. Outside its reviews the truth is unknown, not absent."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from chartmark.core.annotations import EntityKey, Span, includes, merge_spans
from chartmark.core.document import Document


class _Ranges:
    """Answers whether any one of some ranges holds another, in logarithmic time."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [start for start, _ in ordered]
        self._reach = list(accumulate((end for _, end in ordered), max))

    def hold(self, start: int, end: int) -> bool:
        index = bisect_right(self._starts, start)
        return index > 0 and end <= self._reach[index - 1]


class Coverage:
    """Whether the note's reviews and judgements settle a given annotation, present or not."""

    def __init__(self, gold: Document) -> None:
        self._gold = gold
        self._ranges: dict[tuple[str, str], _Ranges] = {}
        self._whole = any(
            review.start == 0
            and review.end == len(gold.text)
            and review.entities is review.relations is review.attributes is None
            for review in gold.reviewed
        )
        self._listed = set() if self._whole else {entity.key for entity in gold.entities}
        self._judged: dict[frozenset[EntityKey], list[frozenset[str] | None]] = {}
        for judged in gold.judgements:
            pair = frozenset((judged.first.key, judged.second.key))
            self._judged.setdefault(pair, []).append(judged.relations)

    def entity(self, key: EntityKey) -> bool:
        return self._whole or self._reviewed("entities", key[1], key)

    def attribute(self, key: EntityKey, name: str) -> bool:
        return self._whole or (self._settled(key) and self._reviewed("attributes", name, key))

    def relation(self, head: EntityKey, tail: EntityKey, label: str) -> bool:
        if self._whole:
            return True
        if any(includes(names, label) for names in self._judged.get(frozenset((head, tail)), ())):
            return True
        return (
            self._settled(head)
            and self._settled(tail)
            and self._reviewed("relations", label, head, tail)
        )

    def _settled(self, key: EntityKey) -> bool:
        # Nobody considered the links or attributes of an entity that nobody looked for.
        return key in self._listed or self.entity(key)

    def _reviewed(self, layer: str, name: str, *keys: EntityKey) -> bool:
        """Whether one review holds an entity, or both of a pair."""
        if (layer, name) not in self._ranges:
            spans = [
                (review.start, review.end)
                for review in self._gold.reviewed
                if includes(getattr(review, layer), name)
            ]
            # Two passages reviewed one after the other say nothing of the links between them.
            self._ranges[layer, name] = _Ranges(
                spans if layer == "relations" else self._joined(spans)
            )
        first, last = keys[0][0], keys[-1][0]
        start, end = min(first[0][0], last[0][0]), max(first[-1][1], last[-1][1])
        return self._ranges[layer, name].hold(start, end)

    def _joined(self, spans: Iterable[Span]) -> list[Span]:
        """The ranges, joined wherever only white space parts them."""
        joined: list[Span] = []
        for start, end in merge_spans(spans):
            if joined and self._gold.text[joined[-1][1] : start].isspace():
                start = joined.pop()[0]
            joined.append((start, end))
        return joined
