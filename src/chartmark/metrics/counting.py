"""One note's hits, false alarms and misses."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, product
from operator import itemgetter
from typing import Generic

from chartmark.core import FALSE, TRUE, Document, Entity, EntityKey, Relation
from chartmark.core.coverage import Coverage
from chartmark.metrics.matching import K, match, overlaps
from chartmark.metrics.scores import Counts

_Link = tuple[EntityKey, EntityKey, str]
_Trait = tuple[EntityKey, str, str]
"""An entity, the name of one of its attributes, and the label under which that is scored."""

_Near = Mapping[EntityKey, list[EntityKey]] | None
"""The predictions that overlap each gold entity, or None when scoring strictly."""

_LABEL = itemgetter(-1)

_ANY = ""
"""The label of every link in detection. No real label is empty."""


@dataclass(frozen=True, slots=True)
class NoteCounts:
    """What one note adds to the scores, by label. Scores of any set of notes follow from these.

    `unreviewed` counts the annotations, gold or predicted, that no review covered.
    """

    id: str
    patient: str | None
    entities: Mapping[str, Counts]
    attributes: Mapping[str, Counts]
    relations: Mapping[str, Counts]
    detection: Counts
    unseen: Mapping[str, Counts]
    unreviewed: int


def mention(entity: Entity, text: str) -> str:
    """An entity's words, regardless of letter case and line wrapping."""
    return " ".join(entity.quote(text).casefold().split())


def outcomes(
    gold: Document, predicted: Document, lenient: bool, symmetric: Collection[str]
) -> tuple["_Outcomes[EntityKey]", "_Outcomes[_Trait]", "_Outcomes[_Link]", _Near]:
    """What became of each entity, attribute and relation."""
    coverage = Coverage(gold)
    truth = {entity.key: entity for entity in gold.entities}
    guess = {entity.key: entity for entity in predicted.entities}
    near = overlaps(truth, guess) if lenient else None
    partners = match(truth, guess, None if near is None else lambda key: near.get(key, ()))

    entities = _Outcomes(truth, guess, partners, coverage.entity)
    attributes = _attribute_outcomes(truth, guess, partners, coverage)
    relations = _relation_outcomes(
        _links(gold.relations, symmetric),
        _links(predicted.relations, symmetric),
        near,
        symmetric,
        coverage,
    )
    return entities, attributes, relations, near


def count_note(
    gold: Document,
    predicted: Document,
    *,
    lenient: bool,
    symmetric: Collection[str],
    seen: Collection[str] | None,
) -> NoteCounts:
    entities, attributes, relations, near = outcomes(gold, predicted, lenient, symmetric)
    unseen = {}
    if seen is not None:
        both = {entity.key: entity for entity in (*gold.entities, *predicted.entities)}
        unseen = entities.by_label(_LABEL, lambda key: mention(both[key], gold.text) not in seen)
    return NoteCounts(
        gold.id,
        gold.patient,
        entities.by_label(_LABEL),
        attributes.by_label(_LABEL),
        relations.by_label(_LABEL),
        _detection(relations, near),
        unseen,
        entities.unreviewed + attributes.unreviewed + relations.unreviewed,
    )


class _Outcomes(Generic[K]):
    """Matched and unmatched items of one layer, less those whose truth is unknown.

    A match stands or falls with its gold side, so a prediction that runs past the end of a
    review can still find a reviewed entity.
    """

    def __init__(
        self,
        gold: Collection[K],
        predicted: Collection[K],
        partners: Mapping[K, K],
        known: Callable[[K], bool],
    ) -> None:
        taken = set(partners.values())
        self.hits = {item: partner for item, partner in partners.items() if known(item)}
        self.misses = [item for item in gold if item not in partners and known(item)]
        self.false_alarms = [item for item in predicted if item not in taken and known(item)]
        scored = 2 * len(self.hits) + len(self.misses) + len(self.false_alarms)
        self.unreviewed = len(gold) + len(predicted) - scored

    def by_label(
        self, label: Callable[[K], str], keep: Callable[[K], bool] | None = None
    ) -> dict[str, Counts]:
        tally: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for column, items in enumerate((self.hits, self.false_alarms, self.misses)):
            for item in items if keep is None else filter(keep, items):
                tally[label(item)][column] += 1
        return {name: Counts(*row) for name, row in tally.items()}


def _attribute_outcomes(
    truth: Mapping[EntityKey, Entity],
    guess: Mapping[EntityKey, Entity],
    partners: Mapping[EntityKey, EntityKey],
    coverage: Coverage,
) -> _Outcomes[_Trait]:
    # A matched prediction takes its partner's key, after which attributes match by equality.
    renamed = {guessed: true for true, guessed in partners.items()}
    gold = set(_traits(truth.items()))
    predicted = set(_traits((renamed.get(key, key), entity) for key, entity in guess.items()))
    return _Outcomes(
        gold,
        predicted,
        match(gold, predicted, None),
        lambda trait: coverage.attribute(trait[0], trait[1]),
    )


def _traits(entities: Iterable[tuple[EntityKey, Entity]]) -> Iterator[_Trait]:
    for key, entity in entities:
        for name, value in entity.attributes.items():
            if value != FALSE:
                yield key, name, name if value == TRUE else f"{name}={value}"


def _link(head: EntityKey, tail: EntityKey, label: str, unordered: bool) -> _Link:
    return (tail, head, label) if unordered and tail < head else (head, tail, label)


def _links(relations: Iterable[Relation], symmetric: Collection[str]) -> dict[_Link, None]:
    # Dicts, not sets: their order settles ties between lenient matches alike in every run.
    return dict.fromkeys(_link(*r.key, r.label in symmetric) for r in relations)


def _match_links(
    gold: Collection[_Link], predicted: Collection[_Link], near: _Near, symmetric: Collection[str]
) -> dict[_Link, _Link]:
    if near is None:
        return match(gold, predicted, None)

    def alike(link: _Link) -> Iterator[_Link]:
        head, tail, label = link
        for first, second in product(near.get(head, ()), near.get(tail, ())):
            yield _link(first, second, label, label in symmetric)

    return match(gold, predicted, alike)


def _relation_outcomes(
    gold: Collection[_Link],
    predicted: Collection[_Link],
    near: _Near,
    symmetric: Collection[str],
    coverage: Coverage,
) -> _Outcomes[_Link]:
    stands_for = defaultdict(list)
    for true, guesses in (near or {}).items():
        for guessed in guesses:
            stands_for[guessed].append(true)

    def known(link: _Link) -> bool:
        # Lenient matching would credit a link near a judged pair, so it must also blame one.
        head, tail, label = link
        return coverage.relation(head, tail, label) or (
            link not in gold
            and any(
                coverage.relation(first, second, label)
                for first, second in product(stands_for[head], stands_for[tail])
            )
        )

    return _Outcomes(gold, predicted, _match_links(gold, predicted, near, symmetric), known)


def _detection(relations: _Outcomes[_Link], near: _Near) -> Counts:
    def pairs(*groups: Iterable[_Link]) -> dict[_Link, None]:
        return dict.fromkeys(_link(head, tail, _ANY, True) for head, tail, _ in chain(*groups))

    gold = pairs(relations.hits, relations.misses)
    predicted = pairs(relations.hits.values(), relations.false_alarms)
    hits = len(_match_links(gold, predicted, near, (_ANY,)))
    return Counts(hits, len(predicted) - hits, len(gold) - hits)
