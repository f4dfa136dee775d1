"""An entity keeps its identity through an edit, and with it all that the page never sees.

Each edit is applied to the task's *base*: the note as it was before the task's first edit. The
result then depends on the markup alone, not on the steps to it, so an undo restores everything.
"""

from collections.abc import Mapping
from dataclasses import replace

from chartmark.core import FALSE, Document, Entity, EntityKey, Schema
from chartmark.metrics.matching import counterparts
from chartmark.store import items, notes
from chartmark.store.notes import Note
from chartmark.store.tasks import StoredTask

Moves = dict[EntityKey, Entity]
"""What each entity that is still there has become, by its earlier key."""


def base_of(task: StoredTask, note: Note) -> Note:
    """The task's base, or the note itself if anything else has changed that meanwhile."""
    return notes.unpack(note, task.base) if task.base and task.revision == note.revision else note


def identify(
    marks: Mapping[str, Entity], note: Note, base: Note, schema: Schema
) -> dict[EntityKey, str]:
    """The ids of the marks that are entities of the note or of its base.

    A script may name its marks as it likes. So an id counts only near where it was, and a mark
    with an unknown one is the entity that it is one edit away from.
    """
    ids = note.ids
    earlier = {id: key for each in (base.ids, ids) for key, id in each.items()}
    found = {entity.key: ids[entity.key] for entity in marks.values() if entity.key in ids}
    taken = set(found.values())
    for id, entity in marks.items():
        fragments, label = earlier.get(id, ((), ""))
        near = any(a <= entity.end and entity.start <= b for a, b in fragments)
        if near and label in schema.entity_labels and not (id in taken or entity.key in found):
            found[entity.key] = id
            taken.add(id)
    left = [key for key, id in ids.items() if id not in taken and key[1] in schema.entity_labels]
    new = dict.fromkeys(entity.key for entity in marks.values() if entity.key not in found)
    return found | {key: ids[old] for old, key in counterparts(left, new).items()}


def moves_between(old: Note, new: Note) -> Moves:
    ids = new.ids
    by_id = {ids[entity.key]: entity for entity in new.document.entities}
    return {key: by_id[id] for key, id in old.ids.items() if id in by_id}


def with_work(base: Note, work: Document, known: Mapping[EntityKey, str], schema: Schema) -> Note:
    """The base with the page's entities and relations in place of those that it was shown."""
    old, old_ids = base.document, base.ids
    by_id = {old_ids[entity.key]: entity for entity in old.entities}
    entities = {
        e.key: _taken_over(e, by_id.get(known.get(e.key, "")), schema) for e in work.entities
    }
    hidden = {e.key: e for e in old.entities if e.label not in schema.entity_labels}
    given = {key: id for key, id in known.items() if key in entities}
    entities |= hidden
    ids = items.named(entities.values(), given | {key: old_ids[key] for key in hidden}, by_id)
    now = {id: entities[key] for key, id in ids.items()}
    kept = old.map_entities(lambda entity: now.get(old_ids[entity.key]))
    before = {relation.key: relation for relation in kept.relations}
    visible = {relation.key for relation in schema.restrict(kept).relations}
    relations = {key: relation for key, relation in before.items() if key not in visible}
    for r in work.relations:
        head, tail = entities[r.head.key], entities[r.tail.key]
        relations[r.key] = before.get(r.key) or replace(r, head=head, tail=tail, score=None)
    new = replace(kept, entities=tuple(entities.values()), relations=tuple(relations.values()))
    return base._replace(document=new, drafts=frozenset(), stored_ids=ids)


def _taken_over(entity: Entity, old: Entity | None, schema: Schema) -> Entity:
    """The entity without a model's score, and with `FALSE` only where it had that before."""
    if old and old == entity:
        return old
    foreign = {a.name for a in schema.attributes if not a.applies_to(entity.label)}
    denied = {
        name: FALSE
        for name, value in (old.attributes if old else {}).items()
        if value == FALSE and (name not in foreign or entity.attributes.get(name) == FALSE)
    }
    held = denied | {name: value for name, value in entity.attributes.items() if value != FALSE}
    new = replace(entity, attributes=held, score=None)
    return old if old and old == new else new
