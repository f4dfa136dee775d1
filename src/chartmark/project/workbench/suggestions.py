"""A task's suggestions: which still stand, and what became of them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace

from chartmark.active.checkpoints import edits_to
from chartmark.active.corrections import count_corrections
from chartmark.core import Document, Entity, Relation, Schema
from chartmark.core.coverage import Coverage
from chartmark.metrics.matching import meaning
from chartmark.project.workbench.confirming import asks
from chartmark.project.workbench.identity import Moves, base_of, identify
from chartmark.store import items, rounds
from chartmark.store.notes import Note
from chartmark.store.tasks import Question, StoredTask


def standing(shown: Document, work: Document) -> Document:
    """What is shown besides the work, with the entities that its relations need."""
    taken, linked = set(map(meaning, work.entities)), {item.key for item in work.relations}
    relations = tuple(r for r in shown.relations if r.key not in linked)
    entities = {e for e in shown.entities if meaning(e) not in taken}
    entities |= {end for relation in relations for end in (relation.head, relation.tail)}
    return replace(shown, entities=tuple(entities), relations=relations)


def after_other_work(pending: Document, old: Document, new: Document, moves: Moves) -> Document:
    """The suggestions that still stand once another task has changed the note."""
    settled, own = Coverage(new), {entity.key for entity in old.entities}

    def followed(entity: Entity) -> Entity | None:
        if entity.key not in own:
            return None if settled.entity(entity.key) else entity
        if (now := moves.get(entity.key)) is None or now.label != entity.label:
            return now
        open_ = {k: v for k, v in entity.attributes.items() if not settled.attribute(now.key, k)}
        return replace(now, attributes={**open_, **now.attributes})

    pending = pending.map_entities(followed)
    relations = tuple(r for r in pending.relations if not settled.relation(*r.key))
    return standing(replace(pending, relations=relations), new)


def open_pairs(
    task: StoredTask, note: Note, marks: Mapping[str, Entity], schema: Schema
) -> Callable[[Relation], bool]:
    """Whether a link between these marks may be suggested: not if the pair was answered already,
    however its edges have moved since, and in a pair's task only for that pair.
    """
    base, stored = base_of(task, note), note.ids
    ids, settled = identify(marks, note, base, schema), Coverage(base.document)
    earlier = {id: key for key, id in base.ids.items()}
    asked = {stored.get(key) for key in task.question.pair or ()}

    def is_open(r: Relation) -> bool:
        ends = ids.get(r.head.key, ""), ids.get(r.tail.key, "")
        head, tail = map(earlier.get, ends)
        if head and tail and (head[1], tail[1]) == (r.head.label, r.tail.label):
            return not settled.relation(head, tail, r.label) and asked <= set(ends)
        return asked <= set(ends)

    return is_open


def tally(
    task: StoredTask, question: Question, final: Document, schema: Schema
) -> dict[str, object]:
    """How many suggestions were offered and accepted unchanged, and the corrections made."""
    offered, prior = items.unpack(final, task.offered), items.unpack(final, task.prior)

    def keys(document: Document) -> set[object]:
        found = {meaning(e) for e in document.entities if asks(question, e)}
        return found | {r.key for r in document.relations if asks(question, r.head, r.tail)}

    def asked(document: Document) -> Document:
        pair = {*(task.question.pair or ()), *(question.pair or ())}
        inside = document.map_entities(lambda e: e if e.key in pair or asks(question, e) else None)
        return schema.restrict(inside)

    # An entity that was there already is no suggestion, even if it came with a proposed attribute.
    there = {entity.key for entity in prior.entities}
    earlier = keys(prior) | {meaning(e) for e in offered.entities if e.key in there}
    suggested, kept = keys(offered) - earlier, keys(final) - earlier
    before, after = asked(offered), asked(final)
    edits = count_corrections(before, after)
    return {
        "suggested": len(suggested),
        "accepted": len(suggested & kept),
        "added": edits.added + edits.changed,
        "deleted": edits.deleted,
        "changed": edits.changed,
        "edits": json.dumps(edits_to(before, after.confirmed())) if rounds.counts(final) else None,
    }
