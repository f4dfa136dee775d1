"""Gold labels standing in for the expert."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import TypeVar

from chartmark.active.examples import Task
from chartmark.core import Document, EntityKey, Judgement, Relation, Review, merge_spans, widen
from chartmark.simulation.journal import Pick

T = TypeVar("T")


class Oracle:
    """Reveals the gold annotations of each task, and no others."""

    def __init__(self, gold: Sequence[Document], given_entities: bool) -> None:
        self._gold = {document.id: document for document in gold}
        self.known = {
            d.id: replace(d.bare(), entities=d.entities) if given_entities else d.bare()
            for d in gold
        }
        self._links: dict[tuple[str, EntityKey, EntityKey], list[Relation]] = defaultdict(list)
        for document in gold:
            for relation in document.relations:
                first, second = sorted((relation.head.key, relation.tail.key))
                self._links[document.id, first, second].append(relation)

    def tasks(self, picks: Iterable[Pick]) -> list[Task]:
        """The tasks that a journal names."""
        entities = cache(lambda note: {entity.key: entity for entity in self._gold[note].entities})
        return [
            Task(note, start, end, keys and (entities(note)[keys[0]], entities(note)[keys[1]]))
            for note, start, end, keys in picks
        ]

    def answer(self, tasks: Iterable[Task]) -> list[Document]:
        """The notes that these tasks touch, with all that is now known about them."""
        by_note = defaultdict(list)
        for task in tasks:
            by_note[task.document].append(task)
        for note, asked in by_note.items():
            self.known[note] = self._reveal(self.known[note], self._gold[note], asked)
        return [self.known[note] for note in by_note]

    def _reveal(self, known: Document, gold: Document, tasks: Sequence[Task]) -> Document:
        entities, relations = dict.fromkeys(known.entities), dict.fromkeys(known.relations)
        reviews, judgements = list(known.reviewed), list(known.judgements)
        for first, second in (task.pair for task in tasks if task.pair):
            judgements.append(Judgement(first, second))
            relations.update(dict.fromkeys(self._links.get((gold.id, first.key, second.key), ())))
        for review in _reviews(gold, [task for task in tasks if not task.pair]):
            reviews.append(review)
            entities.update(dict.fromkeys(_starting_in(review, gold.entities, "start")))
            nearby = _starting_in(review, gold.relations, "head.start")
            relations.update((r, None) for r in nearby if review.holds(r.tail))
        return replace(
            known,
            entities=tuple(entities),
            relations=tuple(relations),
            reviewed=tuple(reviews),
            judgements=tuple(judgements),
        )


def _reviews(gold: Document, tasks: Sequence[Task]) -> Iterator[Review]:
    """An expert who sees an entity run past the passage marks all of it, and what it overlaps."""
    marked = merge_spans((entity.start, entity.end) for entity in gold.entities) if tasks else ()
    return (Review(*widen((task.start, task.end), marked)) for task in tasks)


def _starting_in(review: Review, ordered: Sequence[T], start: str) -> Sequence[T]:
    low, high = (bisect_left(ordered, e, key=attrgetter(start)) for e in (review.start, review.end))
    return ordered[low:high]
