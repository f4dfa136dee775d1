"""Confirmed sentences whose mentions can be swapped, and copying one with other terms."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from chartmark.core import Document, Entity, EntityKey, Judgement, LossReport, Relation, Span
from chartmark.core.coverage import Coverage
from chartmark.core.held_out import squashed
from chartmark.distant.casing import Case, case_of
from chartmark.distant.terms import Term
from chartmark.text import Corpus, batches


@dataclass(frozen=True, slots=True)
class Slot:
    """A mention to swap. Those with the same label and `name` stand for the same thing."""

    entity: Entity
    name: str
    case: Case


@dataclass(frozen=True, slots=True)
class Template:
    """A sentence as a synthetic document that still has its own mentions."""

    sentence: Document
    slots: tuple[Slot, ...]
    cut_relations: int
    """Relations of its entities that lead out of it."""

    def filled(self, terms: Sequence[Term]) -> Document:
        """The sentence with a term in each slot. An entity around one stretches to fit."""
        old, parts, ends, shifts = self.sentence, [], [0], [0]
        codes: dict[EntityKey, str | None] = {}
        for slot, term in zip(self.slots, terms, strict=True):
            ((start, end),) = slot.entity.fragments
            parts += [old.text[ends[-1] : start], term.text]
            ends.append(end)
            shifts.append(shifts[-1] + len(term.text) - (end - start))
            codes[slot.entity.key] = term.code

        def move(offset: int) -> int:
            return offset + shifts[bisect_right(ends, offset) - 1]

        def moved(entity: Entity) -> Entity:
            # Other words name another concept.
            changed = any(
                bisect_right(ends, a) < bisect_right(ends, b) for a, b in entity.fragments
            )
            code = codes.get(entity.key) if changed else entity.code
            fragments = tuple((move(a), move(b)) for a, b in entity.fragments)
            return Entity(entity.label, fragments, entity.attributes, code)

        text, new = "".join(parts) + old.text[ends[-1] :], {e.key: moved(e) for e in old.entities}
        return replace(
            old,
            text=text,
            entities=tuple(new.values()),
            relations=_relations(old.relations, new),
            judgements=_judgements(old.judgements, new),
            reviewed=tuple(replace(r, start=move(r.start), end=move(r.end)) for r in old.reviewed),
            sentences=((0, len(text)),),
        )


def _relations(links: Iterable[Relation], new: Mapping[EntityKey, Entity]) -> tuple[Relation, ...]:
    kept = (r for r in links if r.head.key in new and r.tail.key in new)
    return tuple(Relation(r.label, new[r.head.key], new[r.tail.key], r.symmetric) for r in kept)


def _judgements(
    judged: Iterable[Judgement], new: Mapping[EntityKey, Entity]
) -> tuple[Judgement, ...]:
    kept = (j for j in judged if j.first.key in new and j.second.key in new)
    return tuple(Judgement(new[j.first.key], new[j.second.key], j.relations) for j in kept)


def find_templates(
    notes: Iterable[Document], labels: Collection[str], language: str, loss: LossReport
) -> Iterator[Template]:
    """The sentences that hold a swappable mention of these labels and are confirmed for it."""
    wanted = (note for note in notes if any(entity.label in labels for entity in note.entities))
    for batch in batches(wanted):
        for note, sentences in zip(batch, _sentences(Corpus(batch, language)), strict=True):
            coverage = Coverage(note)
            for span, entities, whole in sentences:
                listed = [entity for entity in entities if entity.label in labels]
                confirmed = [e for e in listed if coverage.entity(((span,), e.label))]
                if confirmed:
                    template = _template(note, span, entities, whole.intersection(confirmed))
                    loss.add(
                        "mention not swapped: it holds or crosses another, or is not whole words",
                        len(confirmed) - len(template.slots),
                    )
                    yield from [template] * bool(template.slots)
                elif listed:
                    loss.add("sentence not copied: some of it is not confirmed")


def _sentences(corpus: Corpus) -> Iterator[list[tuple[Span, list[Entity], set[Entity]]]]:
    """For each note, the range of each sentence with entities, them, and those of whole tokens."""
    mentions, bounds = corpus.mentions, corpus.sentences
    homes = corpus.sentence_of(mentions.firsts).tolist()
    _, lows, highs = (column.tolist() for column in corpus.tokens.spans(bounds[:-1], bounds[1:]))
    _, starts, ends = (c.tolist() for c in corpus.tokens.spans(mentions.firsts, mentions.lasts))
    for low, high in pairwise(mentions.bounds.tolist()):
        members: dict[int, list[int]] = defaultdict(list)
        for row in range(low, high):
            members[homes[row]].append(row)
        found = []
        for home, rows in members.items():
            entities = [mentions.entities[row] for row in rows]
            aligned = zip(entities, rows, strict=True)
            whole = {e for e, row in aligned if e.fragments == ((starts[row], ends[row]),)}
            # An entity may take in white space beyond the sentence's tokens.
            span = min(lows[home], entities[0].start), max(highs[home], *(e.end for e in entities))
            found.append((span, entities, whole))
        yield found


def _template(note: Document, span: Span, entities: list[Entity], wanted: set[Entity]) -> Template:
    start, end = span
    new = {
        e.key: replace(e, fragments=tuple((a - start, b - start) for a, b in e.fragments))
        for e in entities
    }
    sentence = Document(
        note.id,
        note.text[start:end],
        tuple(new.values()),
        _relations(note.relations, new),
        tuple(
            replace(
                review, start=max(review.start, start) - start, end=min(review.end, end) - start
            )
            for review in note.reviewed
            if review.start < end and start < review.end
        ),
        _judgements(note.judgements, new),
        patient=note.patient,
        split="train",
        synthetic=note.id,
    )
    slots = _slots(sentence, [new[entity.key] for entity in entities if entity in wanted])
    cut = sum((r.head.key in new) != (r.tail.key in new) for r in note.relations)
    return Template(sentence, tuple(slots), cut)


def _slots(sentence: Document, wanted: list[Entity]) -> Iterator[Slot]:
    """The mentions whose words can go without anything else that was said of them going too.

    Nobody knows where in a term an inner entity would lie, or if it would have a second label.
    """
    spans = [span for entity in sentence.entities for span in entity.fragments]
    spans += [(review.start, review.end) for review in sentence.reviewed]
    edges = sorted({edge for span in spans for edge in span})
    labels = Counter(entity.fragments for entity in sentence.entities)
    for entity in wanted:
        if edges[bisect_right(edges, entity.start)] == entity.end and labels[entity.fragments] == 1:
            case = case_of(sentence.text, entity.start, entity.end)
            yield Slot(entity, squashed(entity.quote(sentence.text)), case)
