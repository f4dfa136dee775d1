"""Gold labels standing in for the expert."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from chartmark.active.examples import Task
from chartmark.core import Document, EntityKey, Judgement, Relation, Review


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
        for task in tasks:
            if task.pair:
                first, second = task.pair
                judgements.append(Judgement(first, second))
                relations.update(
                    dict.fromkeys(self._links.get((gold.id, first.key, second.key), ()))
                )
                continue
            # An expert who sees an entity run past the passage marks all of it.
            seen = [e for e in gold.entities if e.start < task.end and task.start < e.end]
            review = Review(
                min([task.start, *(e.start for e in seen)]), max([task.end, *(e.end for e in seen)])
            )
            reviews.append(review)
            entities.update(dict.fromkeys(filter(review.holds, gold.entities)))
            relations.update(
                (r, None) for r in gold.relations if review.holds(r.head) and review.holds(r.tail)
            )
        return replace(
            known,
            entities=tuple(entities),
            relations=tuple(relations),
            reviewed=tuple(reviews),
            judgements=tuple(judgements),
        )
