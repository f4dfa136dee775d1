"""How many planted slips come early in the list of likely mistakes."""

import random
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.corpora import DDI, timed
from chartmark import Document, Pipeline, Recipe, Relation, infer_schema
from chartmark.active.mistakes import LEAST_DOUBT, likely_mistakes
from chartmark.text import Corpus, PairClasses, candidates

HEADER = (
    "Labels changed",
    "Of",
    "In the first 10% of all labels",
    "Default list",
    "Slips in it",
    "Slips among its first 100",
    "Seconds",
)
SHARE = 0.05

Slips = set[tuple[str, tuple[tuple[int, int], ...]]]


def rows() -> Iterator[tuple[str, ...]]:
    schema = infer_schema(DDI.train)
    for name, layer, flip in (
        ("Entities, to another label", "entities", _entities),
        ("Pairs, to another label or none", "relations", _pairs),
        ("Relations, to another label", "relations", _relations),
    ):
        notes, slips, total = flip(DDI.train, random.Random(0))
        blank = Pipeline(schema, Recipe())
        every, seconds = timed(lambda notes=notes, blank=blank: likely_mistakes(notes, blank, 0))
        own = [mistake for mistake in every if mistake.layer == layer]
        hits = [(mistake.note, mistake.spans) in slips for mistake in own]
        listed = sum(mistake.doubt >= LEAST_DOUBT for mistake in own)
        yield (
            name,
            f"{len(slips):,} of {total:,}",
            f"{sum(hits[: total // 10]) / len(slips):.0%}",
            f"{listed:,}",
            f"{sum(hits[:listed]) / len(slips):.0%}",
            f"{sum(hits[:100])}",
            f"{seconds:.0f}",
        )


def _spans(*entities) -> tuple[tuple[int, int], ...]:
    return tuple((e.start, e.end) for e in sorted(entities, key=lambda entity: entity.key))


def _entities(notes: list[Document], rng: random.Random) -> tuple[list[Document], Slips, int]:
    labels, slips = infer_schema(notes).entity_labels, set()

    def changed(note: Document) -> Document:
        def change(entity):
            if rng.random() >= SHARE:
                return entity
            slips.add((note.id, _spans(entity)))
            return replace(entity, label=rng.choice([x for x in labels if x != entity.label]))

        return note.map_entities(change)

    return list(map(changed, notes)), slips, sum(len(note.entities) for note in notes)


def _pairs(notes: list[Document], rng: random.Random, *, linked_only: bool = False):
    schema, corpus = infer_schema(notes), Corpus(notes)
    pairs, entities = candidates(corpus, PairClasses(schema), 0), corpus.mentions.entities
    links = [{frozenset((r.head, r.tail)): r for r in note.relations} for note in notes]
    slips, total = set(), 0
    for number, first, second in zip(pairs.documents, pairs.firsts, pairs.seconds, strict=True):
        a, b = entities[first], entities[second]
        old = links[number].get(frozenset((a, b)))
        options = [r for r in schema.relations if r.allows(a.label, b.label)]
        options = [r for r in options if not old or r.name != old.label]
        options += [None] * bool(old and not linked_only)
        total += bool(old or not linked_only)
        if (old or not linked_only) and options and rng.random() < SHARE:
            new = rng.choice(options)
            links[number][frozenset((a, b))] = new and Relation(new.name, a, b, new.symmetric)
            slips.add((notes[number].id, _spans(a, b)))
    changed = [
        replace(note, relations=tuple(filter(None, own.values())))
        for note, own in zip(notes, links, strict=True)
    ]
    return changed, slips, total


def _relations(notes: list[Document], rng: random.Random):
    return _pairs(notes, rng, linked_only=True)
