"""Cutting a document down to what a format can hold, and counting what goes."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from chartmark.core import (
    FALSE,
    Document,
    Entity,
    LossReport,
    Relation,
    Review,
    includes,
    infer_schema,
)
from chartmark.formats.common.base import Capabilities, Export
from chartmark.formats.common.names import printable, unspaced
from chartmark.formats.common.plain import join_over_breaks, split_at_breaks
from chartmark.formats.common.whole_review import whole_review

_RESPELLED = "label, attribute or code with spaces written with underscores"


def fit(document: Document, holds: Capabilities, export: Export) -> Document | None:
    """The note as the format will hold it, or None if it would pass for what it is not.

    The result is unannotated, predicted, or has one review that covers all of it, unless the
    format can tell what is known from what is not.
    """
    loss = export.loss
    if document.synthetic and not holds.synthetic:
        loss.add("note left out: it is synthetic, and would pass for a real one")
        return None
    if holds.lossless or holds.pairs:
        return document
    if not holds.sentences:
        loss.add("note whose given sentence boundaries were dropped", bool(document.sentences))
    loss.add("judgement on a pair dropped", len(document.judgements))
    spell = printable if holds.spaced_names else unspaced
    review = _whole_review(document, holds, export, spell) if holds.entities else None
    if not holds.entities or (review is None and document.predicted is None):
        return _unannotated(document, holds, loss)
    if not holds.breaks:
        document = _on_lines(document, loss)
    entities = _entities(document, holds, spell, loss)
    relations = _relations(document, entities, holds, spell, loss)
    if holds.links_codes:
        linked = _between_unique_codes(relations, set(entities.values()))
        loss.add("relation dropped: its entities lack unique codes", len(relations) - len(linked))
        if review and len(linked) < len(relations):
            review = replace(review, relations=frozenset())
        relations = linked
    values = (value for entity in document.entities for value in entity.attributes.values())
    if review and not holds.attributes and any(value != FALSE for value in values):
        # A negated entity that lost its attribute must not read back as affirmed.
        review = replace(review, attributes=frozenset())
    return replace(
        document,
        entities=tuple({entity.key: entity for entity in entities.values()}.values()),
        relations=relations,
        reviewed=(review,) if review else (),
        judgements=(),
    )


def _unannotated(document: Document, holds: Capabilities, loss: LossReport) -> Document | None:
    why = "the note is not fully reviewed" if holds.entities else "the format holds only text"
    loss.add(f"entity dropped: {why}", len(document.entities))
    loss.add(f"relation dropped: {why}", len(document.relations))
    if not holds.unannotated:
        loss.add("note left out: it is not fully reviewed, and would pass for complete")
        return None
    loss.add(f"note written as unannotated: {why}", document.annotated)
    return document.bare()


def _whole_review(
    document: Document, holds: Capabilities, export: Export, spell: Callable[[str], str]
) -> Review | None:
    if (whole := Review(0, len(document.text))) in document.reviewed:
        return whole
    if not document.reviewed:
        return None
    schema = export.schema or infer_schema([document])
    if (review := whole_review(document, schema, spell, export.options.distance)) is None:
        return None
    for held, names, reviewed in (
        (holds.relations, schema.relation_labels, review.relations),
        (holds.attributes, schema.attribute_names, review.attributes),
    ):
        if held and (lacking := [name for name in names if not includes(reviewed, spell(name))]):
            export.loss.add(
                f"note not fully reviewed for {', '.join(lacking)}: what is known is written, "
                "and the sidecar says that there may be more"
            )
    return review


def _on_lines(document: Document, loss: LossReport) -> Document:
    """The note with its entities as they will read back, once cut at each line break or tab."""

    def fitted(entity: Entity) -> Entity | None:
        spans = join_over_breaks(split_at_breaks(entity.fragments, text), text)
        loss.add("entity of nothing but spaces dropped", not spans)
        if spans == entity.fragments:
            return entity
        loss.add("entity that lost a line break at its edge, or gained one inside", bool(spans))
        return replace(entity, fragments=spans) if spans else None

    text = document.text
    changed = {entity.key: fitted(entity) for entity in document.entities}
    if all(changed[entity.key] is entity for entity in document.entities):
        return document
    kept = document.map_entities(lambda entity: changed[entity.key])
    loss.add("repeated entity merged", sum(map(bool, changed.values())) - len(kept.entities))
    loss.add("relation of a dropped entity dropped", len(document.relations) - len(kept.relations))
    return kept


def _entities(
    document: Document, holds: Capabilities, spell: Callable[[str], str], loss: LossReport
) -> dict[object, Entity]:
    """What each surviving entity becomes, by its old key."""
    entities = [e for e in document.entities if holds.fragments or len(e.fragments) == 1]
    loss.add("entity of several fragments dropped", len(document.entities) - len(entities))
    if not holds.overlap:
        before, entities = len(entities), _longest_apart(entities)
        loss.add("entity that overlaps another dropped", before - len(entities))
    kept: dict[object, Entity] = {}
    fitted: dict[object, Entity] = {}
    for old in entities:
        new = _entity(old, holds, spell, loss)
        loss.add("repeated entity merged", new.key in kept)
        fitted[old.key] = kept.setdefault(new.key, new)
    return fitted


def _longest_apart(entities: list[Entity]) -> list[Entity]:
    kept: list[Entity] = []
    edges: list[int] = []
    for entity in sorted(entities, key=lambda entity: entity.start - entity.end):
        index = bisect_right(edges, entity.start)
        if index % 2 == 0 and bisect_left(edges, entity.end) == index:
            edges[index:index] = entity.start, entity.end
            kept.append(entity)
    return kept


def _entity(
    entity: Entity, holds: Capabilities, spell: Callable[[str], str], loss: LossReport
) -> Entity:
    attributes = {name: value for name, value in entity.attributes.items() if value != FALSE}
    code, score = entity.code, entity.score
    if attributes and not holds.attributes:
        loss.add("attribute dropped", len(attributes))
        attributes = {}
    if code is not None and not holds.codes:
        loss.add("concept code dropped")
        code = None
    if score is not None and not holds.scores:
        loss.add("confidence score dropped")
        score = None
    names = [entity.label, *attributes, *attributes.values(), *([code] if code else [])]
    loss.add(_RESPELLED, sum(spell(name) != name for name in names))
    attributes = {spell(name): spell(value) for name, value in attributes.items()}
    return Entity(spell(entity.label), entity.fragments, attributes, code and spell(code), score)


def _relations(
    document: Document,
    entities: dict[object, Entity],
    holds: Capabilities,
    spell: Callable[[str], str],
    loss: LossReport,
) -> tuple[Relation, ...]:
    if not holds.relations:
        loss.add("relation dropped", len(document.relations))
        return ()
    # Where the format has no mark for symmetry, the sidecar keeps it, but only by label.
    directed = {spell(r.label) for r in document.relations if not (r.symmetric or holds.symmetry)}
    kept: dict[object, Relation] = {}
    for old in document.relations:
        head, tail, label = entities.get(old.head.key), entities.get(old.tail.key), spell(old.label)
        if head is None or tail is None or head is tail:
            loss.add("relation of a dropped entity dropped")
            continue
        symmetric = not holds.direction or (old.symmetric and label not in directed)
        new = Relation(label, head, tail, symmetric, old.score if holds.scores else None)
        loss.add(_RESPELLED, label != old.label)
        loss.add("direction of a relation dropped", symmetric and not old.symmetric)
        loss.add("symmetric relation written with a direction", old.symmetric and not symmetric)
        loss.add("confidence score dropped", new.score != old.score)
        loss.add("repeated relation merged", kept.setdefault(new.key, new) is not new)
    return tuple(kept.values())


def _between_unique_codes(
    relations: tuple[Relation, ...], entities: Iterable[Entity]
) -> tuple[Relation, ...]:
    uses = Counter(entity.code for entity in entities)
    unique = {code for code, count in uses.items() if code and count == 1}
    return tuple(r for r in relations if r.head.code in unique and r.tail.code in unique)
