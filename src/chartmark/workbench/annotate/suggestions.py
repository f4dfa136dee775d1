"""A task's suggestions: making them, which still stand, and what became of them."""

import json
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from chartmark.active.checkpoints import edits_to
from chartmark.active.corrections import count_corrections
from chartmark.core import FALSE, TRUE, Document, Entity, EntityKey, Relation, Schema, merge_spans
from chartmark.core.coverage import Coverage
from chartmark.core.display import brief
from chartmark.core.errors import safe_message
from chartmark.metrics.matching import meaning
from chartmark.models import Pipeline
from chartmark.models.adapted import Adapted
from chartmark.project.current_model import current_model, load_quick
from chartmark.project.live_model import blank_pipeline
from chartmark.project.term_lists import TermCache
from chartmark.store import Store, items, rounds, settings
from chartmark.store.notes import Note
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question, StoredTask
from chartmark.text import Corpus
from chartmark.workbench.annotate.confirmation import asks
from chartmark.workbench.annotate.entity_ids import Moves, base_of, identify

_WARM_UP = "Took 5 mg of it (IT) and 2 of that."


class Suggestions(NamedTuple):
    work: Document
    """The task's annotations so far."""
    shown: Document
    """The same, with suggestions for what is not yet known."""
    doubt: str
    """A word on what the model is least sure of."""


class Suggester:
    """Holds the model that makes suggestions. `refresh` swaps in a newer one when it is ready."""

    def __init__(self, store: Store) -> None:
        self._store, self._terms = store, TermCache()
        self._key: object = None
        self._in_use: object = None
        self._lock = threading.Lock()
        self.pipeline: Pipeline | None = None
        self._assessors: tuple[Pipeline, ...] = ()
        self.model: int | None = None
        self.erasures = 0
        self.failure: str | None = None
        """Why the newest model is not in use, if it is not."""

    def refresh(self) -> None:
        with self._lock:
            try:
                self._load()
            except Exception as error:  # Annotation goes on with the model in hand.
                self.failure = f"The newest model could not be loaded: {safe_message(error)}"

    def _load(self) -> None:
        with self._store.reading() as db:
            config = settings.load(db)
            self.erasures = config.erasures
            model = current_model(db, final=False)
            key = (model and model.name, _setting(config))
            if key == self._key or not config.schema.entities:
                return
            self._key = key  # A model that cannot be loaded is not tried again.
            if model:
                pipeline = load_quick(db, model, self._store.path, self._terms)
            else:
                pipeline = blank_pipeline(config)
                pipeline.use_terms(self._terms.current(db, config))
        # The cues answer for attributes that a given or an older model does not have.
        assessors = [pipeline]
        if model and (model.kind == "given" or isinstance(pipeline, Adapted)):
            assessors.insert(0, blank_pipeline(config))
        _warm_up(pipeline, assessors)
        self._assessors = tuple(assessors)
        self.pipeline, self.model = pipeline, int(model.name) if model else None
        self._in_use, self.failure = _setting(config), None

    def offer(
        self, note: Document, question: Question, config: Settings, imported: Document | None
    ) -> Suggestions:
        # A task never gets suggestions later, so it waits for the first model, or for labels,
        # terms and cues that were just changed. It does not wait for a retrained one.
        if self._in_use != _setting(config):
            self.refresh()
        schema = config.schema
        pipeline, doubts = self.pipeline, list[Entity]()
        work = _within(schema.restrict(note), question)
        if not (pipeline or imported):
            return Suggestions(work, work, "")
        settled = Coverage(note)
        entities: list[Entity] = []
        if imported and not question.pair:
            entities = list(_within(imported, question).entities)
        elif pipeline and pipeline.entities and not question.pair:
            entities, doubts = pipeline.entities_between(note, question.start, question.end)
        suggested = {
            e.key: e
            for e in _unmarked(entities, work)
            if e.label in schema.entity_labels and not settled.entity(e.key)
        }
        shown = replace(work, entities=(*work.entities, *suggested.values()))
        traits = self.attributes(shown, schema)

        def assessed(e: Entity) -> Entity:
            """With the attributes that seem to hold, where it has no answer and nobody checked."""
            if e.key in suggested:
                held = {k: v for k, v in {**traits[e.key], **e.attributes}.items() if v != FALSE}
                return replace(e, attributes=held)
            new = {k: v for k, v in traits[e.key].items() if not settled.attribute(e.key, k)}
            return e if question.pair else replace(e, attributes={**new, **e.attributes})

        shown = shown.map_entities(assessed)
        known = {entity.key: entity for entity in shown.entities}
        if imported and imported.relations:
            links = list(imported.map_entities(lambda entity: known.get(entity.key)).relations)
        else:
            links = self.links(shown)
        linked = {frozenset((r.head.key, r.tail.key)) for r in work.relations}
        links = [
            r
            for r in links
            if frozenset((r.head.key, r.tail.key)) not in linked
            and (not question.pair or {r.head.key, r.tail.key} == set(question.pair))
            and schema.allows(r)
            and not settled.relation(*r.key)
        ]
        doubt = "Another system's output, for review." if imported else _doubt(note, doubts, links)
        return Suggestions(work, replace(shown, relations=(*shown.relations, *links)), doubt)

    def links(self, note: Document) -> list[Relation]:
        """The relations that the model sees between the note's entities."""
        pipeline = self.pipeline
        if not (pipeline and pipeline.relations and note.entities[1:]):
            return []
        return pipeline.link(Corpus([note], pipeline.recipe.language))[0]

    def attributes(self, note: Document, schema: Schema) -> dict[EntityKey, dict[str, str]]:
        """The attributes that seem to hold of each of the note's entities."""
        seen: dict[EntityKey, dict[str, str]] = {entity.key: {} for entity in note.entities}
        for pipeline in self._assessors if note.entities else ():
            if pipeline.attributes:
                for entity in pipeline.assess(Corpus([note], pipeline.recipe.language)):
                    seen[entity.key] |= entity.attributes
        return {
            key: {
                a.name: found[a.name]
                for a in schema.attributes
                if a.applies_to(key[1]) and found.get(a.name) in (a.values or [TRUE])
            }
            for key, found in seen.items()
        }


def _setting(config: Settings) -> object:
    """What suggestions depend on besides the model's version."""
    revisions = config.terms_revision, config.schema_revision, config.erasures
    return revisions, config.language, config.cues, config.use_given_model


def _warm_up(pipeline: Pipeline, assessors: list[Pipeline]) -> None:
    """Load or compile the model's code now, so that no annotator waits for it."""
    if pipeline.entities:
        pipeline.entities_between(Document("warm-up", _WARM_UP), 0, len(_WARM_UP))
    for assessor in assessors:
        for attribute in assessor.schema.attributes:
            label = (attribute.labels or assessor.schema.entity_labels)[0]
            assessor.assess(Corpus([Document("warm-up", _WARM_UP, (Entity(label, ((0, 4),)),))]))
    if pipeline.relations and pipeline.schema.relations:
        head, tail = pipeline.schema.relations[0].arguments[0]
        entities = (Entity(head, ((0, 4),)), Entity(tail, ((5, 6),)))
        list(pipeline.pipe([Document("warm-up", _WARM_UP, entities)], given_entities=True))


def _within(note: Document, question: Question) -> Document:
    inside = note.map_entities(
        lambda e: e if e.start < question.end and question.start < e.end else None
    )
    return replace(inside, reviewed=(), judgements=(), predicted=None)


def _unmarked(entities: list[Entity], work: Document) -> Iterator[Entity]:
    """Those that a person has not marked already, under any label or with other edges."""
    exact = {own.fragments for own in work.entities}
    marked = {
        label: merge_spans((own.start, own.end) for own in work.entities if own.label == label)
        for label in {entity.label for entity in entities}
    }
    for entity in entities:
        spans = marked[entity.label]
        after = bisect_right(spans, entity.start, key=itemgetter(1))
        if entity.fragments not in exact and (after == len(spans) or spans[after][0] >= entity.end):
            yield entity


def _doubt(note: Document, spans: list[Entity], links: list[Relation]) -> str:
    found: list[Entity | Relation] = [*spans, *links]
    closest = min(found, key=lambda item: abs((item.score or 0) - 0.5), default=None)
    if closest is None or not 0.05 < (closest.score or 0) < 0.9:
        return ""
    if isinstance(closest, Relation):
        head, tail = (brief(end.quote(note.text)) for end in (closest.head, closest.tail))
        return f"The model is unsure whether “{head}” goes with “{tail}”."
    return f"The model is unsure whether “{brief(closest.quote(note.text))}” is {closest.label}."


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
