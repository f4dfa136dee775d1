"""What a note is complete for from end to end, which is all that most formats can say."""

from collections.abc import Callable, Iterable

from chartmark.core import Document, Review, Schema, includes
from chartmark.core.coverage import Coverage


def complete_for(note: Document, layer: str, name: str) -> bool:
    """Whether the reviews of this name leave no text out."""
    reviews = tuple(r for r in note.reviewed if includes(getattr(r, layer), name))
    return Schema().fully_reviewed(Document(note.id, note.text, reviewed=reviews))


def whole_review(
    note: Document, schema: Schema, spell: Callable[[str], str], distance: int | None
) -> Review | None:
    """One review that says no more than the note's own do, if they cover every entity label."""
    if not Schema(schema.entities).fully_reviewed(note):
        return None

    def names(layer: str, known: Iterable[str]) -> frozenset[str] | None:
        limits = [x for review in note.reviewed if (x := getattr(review, layer)) is not None]
        if not limits:
            return None
        sure = limits[0].intersection(*limits)
        sure |= {name for name in known if name not in sure and complete_for(note, layer, name)}
        if layer == "relations" and note.judgements and not sure.issuperset(known):
            sure |= _answered(note, schema, distance)
        return frozenset(map(spell, sure))

    if (labels := names("entities", schema.entity_labels)) == frozenset():
        return None
    relations = names("relations", schema.relation_labels)
    return Review(0, len(note.text), labels, relations, names("attributes", schema.attribute_names))


def _answered(note: Document, schema: Schema, distance: int | None) -> set[str]:
    """The relations for which every pair within the distance has an answer.

    Without a distance, as far apart as any pair that was judged.
    """
    from chartmark.text import Corpus, PairClasses, candidate_chunks

    corpus, coverage = Corpus([note]), Coverage(note)
    if distance is None:
        places = corpus.sentence_of(corpus.mentions.firsts).tolist()
        sentence = {entity.key: n for entity, n in zip(note.entities, places, strict=True)}
        distance = max(abs(sentence[j.second.key] - sentence[j.first.key]) for j in note.judgements)
    found = set(schema.relation_labels)
    for chunk in candidate_chunks(corpus, PairClasses(schema), distance):
        for one, other in zip(chunk.firsts.tolist(), chunk.seconds.tolist(), strict=True):
            first, second = note.entities[one], note.entities[other]
            asked = found & schema.links(first.label, second.label)
            found -= {name for name in asked if not coverage.relation(first.key, second.key, name)}
            if not found:
                return found
    return found
