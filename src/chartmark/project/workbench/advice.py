"""Suggestions for a task, from whichever model is newest."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from chartmark.core import FALSE, TRUE, Document, Entity, EntityKey, Relation, Schema, merge_spans
from chartmark.core.coverage import Coverage
from chartmark.core.display import brief
from chartmark.core.errors import safe_message
from chartmark.models import Pipeline
from chartmark.models.adapted import Adapted
from chartmark.project.workbench.current_model import current_model, load_quick
from chartmark.project.workbench.knowledge import TermCache, blank_pipeline
from chartmark.store import Store, settings
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question
from chartmark.text import Corpus

_WARM_UP = "Took 5 mg of it (IT) and 2 of that."


class Offer(NamedTuple):
    work: Document
    """The task's annotations so far."""
    shown: Document
    """The same, with suggestions for what is not yet known."""
    doubt: str
    """A word on what the model is least sure of."""


class Adviser:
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
    ) -> Offer:
        # A task never gets suggestions later, so it waits for the first model, or for labels,
        # terms and cues that were just changed. It does not wait for a retrained one.
        if self._in_use != _setting(config):
            self.refresh()
        schema = config.schema
        pipeline, doubts = self.pipeline, list[Entity]()
        work = _within(schema.restrict(note), question)
        if not (pipeline or imported):
            return Offer(work, work, "")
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
        return Offer(work, replace(shown, relations=(*shown.relations, *links)), doubt)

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
