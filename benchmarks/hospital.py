"""A large made-up collection of notes, spun from the demo notes, for timing only."""

import random
import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chartmark import Document, Entity, Relation, Review
from chartmark.demo.corpus import demo_documents
from chartmark.text import Corpus
from chartmark.text.passages import passages


def _varied(note: Document, rng: random.Random) -> Document:
    """The note with other digits and some invented words, so that no two passages are alike."""

    def change(match: re.Match[str]) -> str:
        letters = string.digits if match[0].isdigit() else string.ascii_lowercase
        swap = match[0].isdigit() or rng.random() < 0.15
        return "".join(rng.choices(letters, k=len(match[0]))) if swap else match[0]

    return replace(note, text=re.sub(r"\d+|[a-z]{4,}", change, note.text))


def joined(id: str, parts: Sequence[Document]) -> Document:
    """One note made of several, with all their annotations and no review."""
    entities: list[Entity] = []
    relations: list[Relation] = []
    at = 0
    for part in parts:
        moved = {
            e: replace(e, fragments=tuple((a + at, b + at) for a, b in e.fragments))
            for e in part.entities
        }
        entities += moved.values()
        relations += [replace(r, head=moved[r.head], tail=moved[r.tail]) for r in part.relations]
        at += len(part.text) + 2
    return Document(id, "\n\n".join(part.text for part in parts), tuple(entities), tuple(relations))


def _one_passage_confirmed(note: Document, rng: random.Random) -> Document:
    corpus = Corpus([note])
    bounds = passages(corpus, 1)
    _, starts, ends = corpus.tokens.spans(bounds[:-1], bounds[1:])
    review = Review(*rng.choice(list(zip(starts.tolist(), ends.tolist(), strict=True))))
    kept = note.map_entities(lambda entity: entity if review.holds(entity) else None)
    return replace(kept, reviewed=(review,), split="train", patient=f"{note.id}-alone")


def hospital(count: int, confirmed: int = 0, parts: int = 11) -> Iterator[Document]:
    """Notes of about 90 words for each part, the first few with one confirmed passage each."""
    rng, demo = random.Random(0), demo_documents()
    variants = [_varied(rng.choice(demo), rng) for _ in range(min(20_000, count * parts))]
    for number in range(count):
        chosen = rng.choices(variants, k=parts)
        if number < confirmed:
            yield _one_passage_confirmed(joined(f"n{number}", chosen), rng)
        else:
            text = "\n\n".join(part.text for part in chosen)
            yield Document(f"n{number}", text, patient=f"p{number // 5}")


def annotated(count: int, parts: int = 5) -> Iterator[Document]:
    """Fully confirmed notes, each of its own patient. Every fifth is a test note."""
    rng, demo = random.Random(1), demo_documents()
    for number in range(count):
        note = joined(f"a{number}", [_varied(rng.choice(demo), rng) for _ in range(parts)])
        yield replace(note, patient=note.id, split="train" if number % 5 else "test").confirmed()


def dense_note() -> Document:
    """About 10,000 words, with 1,000 entities and 500 relations."""
    demo = demo_documents()
    note = joined("dense", demo[:112])
    linked = {end for r in note.relations[:500] for end in (r.head, r.tail)}
    others = [entity for entity in note.entities if entity not in linked]
    entities = (*linked, *random.Random(0).sample(others, 1000 - len(linked)))
    note = replace(note, entities=entities, relations=note.relations[:500], split="train")
    return note.confirmed()  # Otherwise suggestions would double the counts.
