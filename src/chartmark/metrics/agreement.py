"""How far two people who annotated the same text apart agree."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from chartmark.core import Document, EntityKey, Review, Schema
from chartmark.core.coverage import Coverage
from chartmark.metrics.bootstrap import Bootstrap
from chartmark.metrics.counting import NoteCounts, count_note
from chartmark.metrics.design import Unit, patient_of
from chartmark.metrics.intervals import estimate_labels
from chartmark.metrics.scores import Counts, Interval, Score
from chartmark.text import Corpus, PairClasses, candidates

_WORD = re.compile(r"\w+")
_Answer = frozenset[tuple[str, bool]]
"""The labels given to a word or a pair. For a pair, each with whether it runs backward."""
_Table = Counter[tuple[_Answer, _Answer]]


class Version(NamedTuple):
    author: str
    note: Document


@dataclass(frozen=True, slots=True)
class Measure:
    f1: float
    interval: Interval | None
    """Of F1, or None where there are too few to tell."""
    kappa: float | None
    marked: int
    """Annotations by either of the two, those of both counting once."""


@dataclass(frozen=True, slots=True)
class LayerAgreement:
    overall: Measure
    labels: Mapping[str, Measure]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    annotators: tuple[str, ...]
    texts: int
    words: int
    entities: LayerAgreement
    lenient_entities: LayerAgreement
    attributes: LayerAgreement
    """On the entities that both marked."""
    relations: LayerAgreement
    """On the entities that both marked."""
    end_to_end_relations: LayerAgreement


@dataclass(frozen=True, slots=True)
class Agreement:
    overall: PairAgreement
    pairs: list[PairAgreement]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class _Compared(NamedTuple):
    unit: Unit
    strict: NoteCounts
    lenient: NoteCounts
    shared: NoteCounts
    words: _Table
    pairs: _Table


def agree(
    versions: Iterable[tuple[Version, Version]], schema: Schema, language: str, distance: int
) -> Agreement | None:
    """Compare each two versions where both were confirmed. None if they share no text."""
    ordered = (sorted(both, key=lambda version: version.author) for both in versions)
    shared = [(a.author, b.author, *_common(a.note, b.note, schema)) for a, b in ordered]
    if not (shared := [row for row in shared if row[2].reviewed]):
        return None
    agreed = [(_only(a, b), _only(b, a)) for _, _, a, b in shared]
    tables = _pair_tables(agreed, schema, language, distance)
    symmetric = list(schema.symmetric_labels)
    symmetric += {r.label for row in shared for d in row[2:] for r in d.relations if r.symmetric}

    def count(a: Document, b: Document, lenient: bool = False) -> NoteCounts:
        return count_note(a, b, lenient=lenient, symmetric=symmetric, seen=None)

    found = defaultdict(list)
    for (first, second, a, b), own, table in zip(shared, agreed, tables, strict=True):
        counts = count(a, b), count(a, b, True), count(*own)
        found[first, second].append(_Compared(Unit(patient_of(a)), *counts, _words(a, b), table))
    everyone = tuple(sorted({name for pair in found for name in pair}))
    return Agreement(
        _summed(everyone, [row for rows in found.values() for row in rows]),
        [_summed(pair, rows) for pair, rows in sorted(found.items())],
    )


def shared_reviews(a: Document, b: Document) -> tuple[Review, ...]:
    """The text that both confirmed, for the names that both confirmed it for."""

    def both(x: frozenset[str] | None, y: frozenset[str] | None) -> frozenset[str] | None:
        return y if x is None else x if y is None else x & y

    return tuple(
        Review(
            max(r.start, s.start),
            min(r.end, s.end),
            both(r.entities, s.entities),
            both(r.relations, s.relations),
            both(r.attributes, s.attributes),
        )
        for r in a.reviewed
        for s in b.reviewed
        if max(r.start, s.start) < min(r.end, s.end)
    )


def _common(a: Document, b: Document, schema: Schema) -> tuple[Document, Document]:
    reviews = shared_reviews(a, b)
    first, second = (replace(schema.restrict(d), reviewed=reviews, judgements=()) for d in (a, b))
    return first, second


def _only(note: Document, other: Document) -> Document:
    keys = {entity.key for entity in other.entities}
    return note.map_entities(lambda entity: entity if entity.key in keys else None)


def _words(a: Document, b: Document) -> _Table:
    """How often each two answers were given for one word."""
    spans = sorted({m.span() for r in a.reviewed for m in _WORD.finditer(a.text, r.start, r.end)})
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    settled = Coverage(a)

    def answers(note: Document) -> Iterator[_Answer]:
        given: list[set[tuple[str, bool]]] = [set() for _ in spans]
        for entity in filter(lambda entity: settled.entity(entity.key), note.entities):
            for start, end in entity.fragments:
                for labels in given[bisect_right(ends, start) : bisect_left(starts, end)]:
                    labels.add((entity.label, False))
        return map(frozenset, given)

    return Counter(zip(answers(a), answers(b), strict=True))


def _pair_tables(
    agreed: Sequence[tuple[Document, Document]], schema: Schema, language: str, distance: int
) -> Iterator[_Table]:
    """The same for the pairs that could be linked, and those that either person did link."""
    corpus = Corpus([a for a, _ in agreed], language)
    pairs, entities = candidates(corpus, PairClasses(schema), distance), corpus.mentions.entities
    near = defaultdict(list)
    for n, first, second in zip(pairs.documents, pairs.firsts, pairs.seconds, strict=True):
        near[int(n)].append((entities[first].key, entities[second].key))
    for number, sides in enumerate(agreed):
        settled = Coverage(sides[0])
        ours, theirs = (_links(note, settled) for note in sides)
        asked = (
            pair
            for pair in near[number]
            if any(settled.relation(*pair, label) for label in schema.relation_labels)
        )
        none: _Answer = frozenset()
        yield Counter((ours.get(p, none), theirs.get(p, none)) for p in {*asked, *ours, *theirs})


def _links(note: Document, settled: Coverage) -> dict[tuple[EntityKey, EntityKey], _Answer]:
    found: dict[tuple[EntityKey, EntityKey], _Answer] = {}
    for head, tail, label in (r.key for r in note.relations if settled.relation(*r.key)):
        pair = min(head, tail), max(head, tail)
        found[pair] = found.get(pair, frozenset()) | {(label, tail < head)}
    return found


def _summed(annotators: tuple[str, ...], rows: Sequence[_Compared]) -> PairAgreement:
    bootstrap = Bootstrap([row.unit for row in rows])
    words, pairs = Counter[tuple[_Answer, _Answer]](), Counter[tuple[_Answer, _Answer]]()
    for row in rows:
        words.update(row.words)
        pairs.update(row.pairs)

    def layer(counts: list[Mapping[str, Counts]], table: _Table | None = None) -> LayerAgreement:
        if table is not None and annotators[2:]:
            # With several people in each role, neither role has habits of its own.
            table = table + Counter({(b, a): n for (a, b), n in table.items()})
        # Either may be called the truth, so what only one marked counts as an example too.
        even = [{x: Counts(h, 0, f + m) for x, (h, f, m) in note.items()} for note in counts]
        scores = estimate_labels(even, bootstrap)

        def measure(found: Score, label: str | None) -> Measure:
            return Measure(
                found.f1, found.interval, kappa(table or Counter(), label), found.support
            )

        labels = {label: measure(found, label) for label, found in scores.labels.items()}
        return LayerAgreement(measure(scores.micro, None), labels)

    return PairAgreement(
        annotators=annotators,
        texts=len(rows),
        words=words.total(),
        entities=layer([row.strict.entities for row in rows], words),
        lenient_entities=layer([row.lenient.entities for row in rows]),
        attributes=layer([row.shared.attributes for row in rows]),
        relations=layer([row.shared.relations for row in rows], pairs),
        end_to_end_relations=layer([row.strict.relations for row in rows]),
    )


def kappa(table: _Table, label: str | None = None) -> float | None:
    """Cohen's, over every answer or for one label. None where chance alone would agree always."""
    firsts, seconds, same = Counter[_Answer](), Counter[_Answer](), 0
    for sides, count in table.items():
        a, b = (frozenset(x for x in side if label in (None, x[0])) for side in sides)
        firsts[a] += count
        seconds[b] += count
        same += count * (a == b)
    size, chance = table.total(), sum(count * seconds[a] for a, count in firsts.items())
    return (same * size - chance) / (size**2 - chance) if chance < size**2 else None
