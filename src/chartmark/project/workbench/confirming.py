"""What a person vouches for: by confirming a task, by correcting it, and after taking that back."""

from collections.abc import Set
from dataclasses import replace

from chartmark.core import (
    FALSE,
    LAYERS,
    Document,
    Entity,
    EntityKey,
    Judgement,
    Relation,
    Review,
    Schema,
    includes,
)
from chartmark.core.coverage import Coverage
from chartmark.core.unchecking import Gap, around, with_gaps
from chartmark.project.workbench.identity import Moves
from chartmark.store import items
from chartmark.store.notes import Note
from chartmark.store.states import MarkState, mark_after
from chartmark.store.tasks import Question


def asks(question: Question | None, *entities: Entity) -> bool:
    """Whether the question is about this entity, or the link between these two."""
    if question is None:
        return False
    if question.pair:
        return {entity.key for entity in entities} == set(question.pair)
    return any(_touches(question, entity) for entity in entities)


def _touches(span: Question | Review, entity: Entity) -> bool:
    return any(a < span.end and span.start < b for a, b in entity.fragments)


def _review_of(question: Question, schema: Schema) -> Review:
    names = schema.entity_labels, schema.relation_labels, schema.attribute_names
    return Review(question.start, question.end, *map(frozenset, names))


def confirmed(document: Document, question: Question, schema: Schema) -> Document:
    """The note with the question answered: its own range and no more, or its pair."""
    if question.pair:
        pair = [entity for entity in document.entities if entity.key in question.pair]
        if len(pair) < 2:
            return document  # One of the two was a mistake, and has been removed.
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


def undecided(new: Document, shown: Document, moves: Moves) -> Document:
    """In confirmed text, a suggestion for a new or relabelled entity is no "no" while it stands."""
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
    settled = Coverage(new)
    return with_gaps(new, (gap for gap in gaps if settled.entity(gap[2].key)))


def reopened(document: Document, question: Question, schema: Schema) -> Document:
    """The note without the question's last confirmation. An earlier one for fewer labels stays."""
    if question.pair:
        others = (j for j in document.judgements if not asks(question, j.first, j.second))
        return replace(document, judgements=tuple(others))
    own = _review_of(question, schema)
    holders = [
        r
        for r in document.reviewed
        if r.start <= own.start and own.end <= r.end and r.entities
        if not question.labels or r.entities <= set(schema.entity_labels)
    ]
    widest = [r for r in holders if not any(_names(r, own) < _names(x, own) for x in holders)]
    reviews = [r for r in document.reviewed if r not in widest]
    for r in widest:
        rest = around(document.text, (r.start, r.end), [(own.start, own.end)])
        reviews += (replace(r, start=start, end=end) for start, end in rest)
        retired = [(getattr(r, layer) or frozenset()) - getattr(own, layer) for layer in LAYERS]
        reviews += [Review(own.start, own.end, *retired)] * any(retired)
    return replace(document, reviewed=tuple(dict.fromkeys(reviews)))


def _names(review: Review, among: Review) -> set[tuple[str, str]]:
    pairs = ((layer, name) for layer in LAYERS for name in getattr(among, layer))
    return {(layer, name) for layer, name in pairs if includes(getattr(review, layer), name)}


def drafts_in(
    base: Note,
    new: Note,
    own: Set[object],
    schema: Schema,
    answered: Question | None,
    taken_back: Question | None,
) -> frozenset[object]:
    """The keys of what is not confirmed after an edit. Those not in `own` were suggestions.

    A change to confirmed work or within confirmed text is a correction, and counts at once. So does
    a link that leads out of an answered passage, with the entity at its far end.
    """
    document, shown = new.document, schema.restrict(new.document)
    earlier = dict(
        zip(_identities(base), map(base.state_of, items.keys(base.document)), strict=False)
    )
    states: dict[object, MarkState] = {
        key: earlier.get(identity, "draft" if key in own else "suggested")
        for key, identity in zip(items.keys(document), _identities(new), strict=False)
    }
    for key in _unsupported(shown, taken_back) if taken_back else ():
        states[key] = mark_after(states[key], "reopen")
    settled = Coverage(document)
    sure: set[object] = {end.key for j in document.judgements for end in (j.first, j.second)}
    unsure = {key for key, state in states.items() if state != "confirmed"}
    for e in shown.entities:
        if e.key in unsure and (settled.entity(e.key) or asks(answered, e)):
            sure.add(e.key)
    visible = {relation.key for relation in shown.relations}
    for r in document.relations:
        if r.key not in unsure or (
            r.key in visible and (settled.relation(*r.key) or asks(answered, r.head, r.tail))
        ):
            sure |= {r.key, r.head.key, r.tail.key}
    final = {key: mark_after(states[key], "confirm" if key in sure else "save") for key in unsure}
    return frozenset(key for key, state in final.items() if state == "draft")


def _identities(note: Note) -> list[object]:
    return items.identities(note.document, note.ids)


def _unsupported(document: Document, question: Question) -> set[object]:
    """What the question was about, less what other confirmed text holds or leads to."""

    def held(item: Entity | Relation, *ends: Entity) -> bool:
        return any(
            all(includes(review.entities, end.label) for end in ends)
            and (isinstance(item, Entity) or includes(review.relations, item.label))
            and any(_touches(review, end) for end in ends)
            for review in document.reviewed
        )

    links = [r for r in document.relations if asks(question, r.head, r.tail)]
    if question.pair:
        return {r.key for r in links}
    entities = [e for e in document.entities if asks(question, e)]
    entities += [end for r in links for end in (r.head, r.tail)]
    return {
        *(e.key for e in entities if not held(e, e)),
        *(r.key for r in links if not held(r, r.head, r.tail)),
    }
