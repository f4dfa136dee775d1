"""What a person vouches for: by confirming a task, by correcting it, and after taking that back."""

from collections.abc import Set
from dataclasses import replace
from typing import Literal

from chartmark.core import FALSE, LAYERS, Document, Entity, EntityKey, Judgement, Review, Schema
from chartmark.core.coverage import Coverage
from chartmark.core.review_gaps import Gap, around, with_gaps
from chartmark.store import items
from chartmark.store.notes import Note
from chartmark.store.states import FINISHED, Event, MarkState, mark_after, task_after
from chartmark.store.tasks import Question, StoredTask
from chartmark.workbench.annotate.entity_ids import Moves, moves_between

Effect = Literal["confirm", "correct", "take back", "none"]
"""What an edit does to the answer to its task's question."""


def effect_of(task: StoredTask, event: Event, note: Document, question: Question) -> Effect:
    if event in ("confirm", "submit"):
        return "confirm"
    # A likely mistake was confirmed in another task, which alone can take that back.
    if task.state not in FINISHED or question.queue == "mistake":
        return "none"
    if task_after(task.state, event) not in FINISHED:
        return "take back"
    if question.pair:
        stands = any(asks(question, j.first, j.second) for j in note.judgements)
    else:
        stands = any(_answers(review, question) for review in note.reviewed)
    return "correct" if stands else "none"


def asks(question: Question, *entities: Entity) -> bool:
    """Whether the question is about this entity, or the link between these two."""
    if question.pair:
        return {entity.key for entity in entities} == set(question.pair)
    return any(a < question.end and question.start < b for e in entities for a, b in e.fragments)


def _review_of(question: Question, schema: Schema) -> Review:
    names = schema.entity_labels, schema.relation_labels, schema.attribute_names
    return Review(question.start, question.end, *map(frozenset, names))


def _pair_in(document: Document, question: Question, schema: Schema) -> list[Entity]:
    asked = (entity for entity in document.entities if entity.key in (question.pair or ()))
    return [entity for entity in asked if entity.label in schema.entity_labels]


def confirmed(document: Document, question: Question, schema: Schema) -> Document:
    """The note with the question answered: its own range and no more, or its pair."""
    if question.pair:
        if len(pair := _pair_in(document, question, schema)) < 2:
            return document  # One of the two has been removed, or its label retired.
        judged = Judgement(pair[0], pair[1], frozenset(schema.relation_labels))
        return replace(document, judgements=tuple(dict.fromkeys((*document.judgements, judged))))
    reviews = tuple(dict.fromkeys((*document.reviewed, _review_of(question, schema))))
    seen = {
        entity.key: set(schema.attribute_names)
        for entity in document.entities
        if entity.label in schema.entity_labels and asks(question, entity)
    }
    return _with_answers(replace(document, reviewed=reviews), seen, schema)


def _with_answers(
    document: Document, checked: dict[EntityKey, set[str]], schema: Schema
) -> Document:
    """Give `FALSE` for the attributes checked of entities that reach out of the reviewed text."""
    settled = Coverage(document)

    def answered(entity: Entity) -> Entity:
        denied = {
            a.name: FALSE
            for a in schema.attributes
            if a.name in checked.get(entity.key, ())
            and a.applies_to(entity.label)
            and not settled.attribute(entity.key, a.name)
        }
        return replace(entity, attributes={**denied, **entity.attributes}) if denied else entity

    return document.map_entities(answered) if checked else document


def corrected(base: Document, new: Document, moves: Moves, schema: Schema) -> Document:
    """What was checked of an entity holds after a change, but not for what a new label allows."""
    changed = [e for e in base.entities if e.key in moves and moves[e.key].key != e.key]
    if not changed:
        return new
    settled, earlier = Coverage(base), {new.key: old[1] for old, new in moves.items()}
    checked = {
        moves[e.key].key: {
            a.name
            for a in schema.attributes
            if a.applies_to(e.label) and settled.attribute(e.key, a.name)
        }
        for e in changed
    }
    linked = {frozenset((r.head.key, r.tail.key)) for r in new.relations}

    def still(judged: Judgement) -> Judgement:
        a, b = judged.first, judged.second
        more = schema.links(a.label, b.label) - schema.links(earlier[a.key], earlier[b.key])
        if not more or judged.relations is None or frozenset((a.key, b.key)) in linked:
            return judged
        return replace(judged, relations=judged.relations - more)

    new = replace(new, judgements=tuple(j for j in map(still, new.judgements) if j.relations))
    return _with_answers(new, checked, schema)


def undecided(
    new: Document, shown: Document, moves: Moves, asked: Schema, known: Schema
) -> Document:
    """Confirmed text says no "no" for a new or relabelled entity where a suggestion for it still
    stands, or where the page did not offer the attribute or the relation.
    """
    same = {entity.key for old, entity in moves.items() if old[1] == entity.label}
    fresh = {entity.key: entity for entity in new.entities if entity.key not in same}
    linked = {relation.key for relation in new.relations}
    gaps: list[Gap] = [
        ("attributes", name, entity)
        for entity in shown.entities
        if entity.key in fresh
        for name in entity.attributes.keys() - fresh[entity.key].attributes.keys()
    ]
    gaps += [
        ("relations", r.label, end)
        for r in shown.relations
        for end in (r.head, r.tail)
        if end.key in fresh and r.key not in linked
    ]
    hidden = known.without((), asked.relation_labels, asked.attribute_names)
    for e in fresh.values():
        gaps += (("attributes", a.name, e) for a in hidden.attributes if a.applies_to(e.label))
        links = (r for r in hidden.relations if any(e.label in pair for pair in r.arguments))
        gaps += (("relations", r.name, e) for r in links)
    return with_gaps(new, gaps)


def _answers(review: Review, question: Question) -> bool:
    return review.start <= question.start and question.end <= review.end and bool(review.entities)


def reopened(document: Document, question: Question, schema: Schema) -> Document:
    """The note with the question unanswered for today's labels. Passages inside it stay so."""
    if question.pair:
        pair = _pair_in(document, question, schema)
        others = (j for j in document.judgements if {j.first, j.second} != set(pair))
        return replace(document, judgements=tuple(others))
    own, reviews = _review_of(question, schema), []
    for r in document.reviewed:
        left = [(getattr(r, layer) or frozenset()) - getattr(own, layer) for layer in LAYERS]
        part = not r.entities and r.start < own.end and own.start < r.end
        # A sample's task asks for some labels only, and has no say over a fuller review.
        if not (_answers(r, question) or part) or (question.labels and any(left)):
            reviews.append(r)
            continue
        rest = around(document.text, (r.start, r.end), [(own.start, own.end)])
        reviews += (replace(r, start=start, end=end) for start, end in rest)
        reviews += [Review(max(r.start, own.start), min(r.end, own.end), *left)] * any(left)
    return replace(document, reviewed=tuple(dict.fromkeys(reviews)))


def drafts_in(
    base: Note, new: Note, own: Set[object], question: Question, effect: Effect, schema: Schema
) -> frozenset[object]:
    """The keys of what is not confirmed after an edit. Those not in `own` were suggestions.

    A change to confirmed work or within confirmed text is a correction, and counts at once. So does
    a new link that leads out of an answered passage, with the entity at its far end.
    """
    document, earlier = new.document, _earlier_states(base, new)
    shown = schema.restrict(document)
    states: dict[object, MarkState] = {
        key: earlier.get(key, "draft" if key in own else "suggested")
        for key in items.keys(document)
    }
    links = [r for r in shown.relations if asks(question, r.head, r.tail)]
    asked: set[object] = {r.key for r in links}
    if not question.pair:
        asked |= {e.key for e in shown.entities if asks(question, e)}
        asked |= {end.key for r in links for end in (r.head, r.tail) if effect == "take back"}
    if effect == "take back":
        states |= {key: mark_after(states[key], "reopen") for key in asked}
    unsure, settled = {k for k, state in states.items() if state != "confirmed"}, Coverage(document)
    sure = {"confirm": asked, "correct": asked - earlier.keys()}.get(effect, set())
    sure |= {e.key for e in shown.entities if e.key in unsure and settled.entity(e.key)}
    sure |= {r.key for r in shown.relations if r.key in unsure and settled.relation(*r.key)}
    ends = [(r.head, r.tail) for r in document.relations if r.key in sure or r.key not in unsure]
    ends += ((judged.first, judged.second) for judged in document.judgements)
    sure |= {end.key for pair in ends for end in pair}
    final = {key: mark_after(states[key], "confirm" if key in sure else "save") for key in unsure}
    return frozenset(key for key, state in final.items() if state == "draft")


def _earlier_states(base: Note, new: Note) -> dict[object, MarkState]:
    """By their new keys. A link that takes the place of a confirmed one is a correction of it."""
    moves, now = moves_between(base, new), {relation.key for relation in new.document.relations}
    states: dict[object, MarkState] = {e.key: base.state_of(old) for old, e in moves.items()}
    replaced = set()
    for r in base.document.relations:
        if r.head.key in moves and r.tail.key in moves:
            key = replace(r, head=moves[r.head.key], tail=moves[r.tail.key]).key
            states[key] = base.state_of(r.key)
            if key not in now and states[key] == "confirmed":
                replaced.add(frozenset(key[:2]))
    return {**{key: "confirmed" for key in now if frozenset(key[:2]) in replaced}, **states}
