"""The live loop: retrain when confirmations arrive, and reorder the queues."""

import time
from dataclasses import replace
from itertools import chain

import numpy as np

from chartmark.active.learner import Learner
from chartmark.active.steps import Unit
from chartmark.core import Document, Review
from chartmark.metrics import evaluate
from chartmark.models import Pipeline
from chartmark.project.workbench import picking, scarce
from chartmark.project.workbench.archives import pack_model
from chartmark.project.workbench.current_model import current_model, load_quick
from chartmark.project.workbench.knowledge import TermCache, blank_pipeline
from chartmark.project.workbench.lookout import look_out
from chartmark.project.workbench.validating import Validator
from chartmark.store import (
    Connection,
    Store,
    history,
    leases,
    models,
    notes,
    rounds,
    settings,
    tasks,
)
from chartmark.store.settings import Settings
from chartmark.text import Corpus
from chartmark.text.sections import sections

POOL_WORDS = 120_000
"""Words of unlabelled text scored at each step: some thousands of passages."""
LESSON_WORDS = 500_000
"""The live model learns from at most this much, taking the most edited notes first."""
QUEUE_LENGTH = 30
_EACH = 10
"""A team gets this many tasks for each person at work, to last until the next step."""


class Trainer:
    """Call `step` whenever it is `due`. It keeps annotated text in memory between steps."""

    def __init__(self, store: Store) -> None:
        self._store, self._terms = store, TermCache()
        self.validator = Validator(store)
        self._lessons: dict[int, tuple[object, Document | None]] = {}
        self._pipeline: Pipeline | None = None
        self._event, self._compared_words = -1, 0
        self._picked: object = None
        self._put_off = 0
        with store.reading() as db:
            self._rng = np.random.default_rng([settings.load(db).seed, history.last_lesson(db)])

    def due(self) -> bool:
        with self._store.reading() as db:
            return _state(db) != self._picked

    def learn(self) -> tuple[Pipeline, list[Document], Settings]:
        """Bring the stored model up to date. Gives it, with what it was learned from."""
        with self._store.reading() as db:
            config, event, self._picked = settings.load(db), history.last_lesson(db), _state(db)
            lessons, number = self.lessons(db, config), rounds.latest(db)
            terms = self._terms.current(db, config)
        if event != self._event or self._pipeline is None:
            self._pipeline = blank_pipeline(config)
            self._pipeline.use_terms(terms)
            self._retrain(self._pipeline, lessons, event, number, config)
            self._event = event
            self.validator.follow(self._pipeline if lessons else None, number)
        return self._pipeline, lessons, config

    def step(self) -> None:
        """Bring the model and the queues up to date."""
        pipeline, lessons, config = self.learn()
        if not config.schema.entities:
            return
        # Newer lessons come first, but a steady stream of them must not leave the queue stale.
        if self._put_off < 2 and self.due():
            self._put_off += 1
            return
        self._put_off = 0
        self._reorder("passage", pipeline, lessons, config)
        with self._store.reading() as db:
            pairs_wanted = config.schema.relations and tasks.any_asked(db, "pair")
        if pairs_wanted:
            self._reorder("pair", pipeline, lessons, config)
        if config.use_given_model:
            self._compare_with_given(pipeline, lessons, config)
        look_out(self._store, pipeline, lessons, config, self.validator)
        self.validator.score()

    def lessons(self, db: Connection, config: Settings) -> list[Document]:
        """The annotated stretch of each training note."""
        revisions, budget, kept = notes.worked_on(db, "train"), LESSON_WORDS, {}
        for number in sorted(revisions, key=lambda number: -revisions[number]):
            key = (revisions[number], config.schema_revision)
            if number not in self._lessons or self._lessons[number][0] != key:
                note = config.schema.restrict(notes.load(db, number).confirmed)
                taught = note.reviewed or note.judgements
                self._lessons[number] = key, _lesson(note) if taught else None
            _, lesson = kept[number] = self._lessons[number]
            if lesson and (budget := budget - len(lesson.text) // 6) <= 0:
                break
        self._lessons = dict(sorted(kept.items()))
        return [lesson for _, lesson in self._lessons.values() if lesson]

    def _retrain(
        self, pipeline: Pipeline, lessons: list[Document], event: int, number: int, config: Settings
    ) -> None:
        if not (lessons and config.schema.entities):
            with self._store.writing() as db:  # Whatever it learned from was taken back.
                if history.last_lesson(db) == event:
                    models.forget(db, "trained")
            return
        started = time.perf_counter()
        learner = Learner(lessons, pipeline)
        learner.fit()
        seconds = time.perf_counter() - started
        # The term lists are in the project already, and may be large.
        archive = pack_model(pipeline, self._store.path, terms=False)
        with self._store.writing() as db:
            latest = models.latest(db, "trained")
            if settings.load(db).same_ground(config) and (latest is None or latest.event < event):
                words = notes.confirmed_words(db, "train")
                models.add(
                    db,
                    archive,
                    pipeline.version,
                    "trained",
                    event=event,
                    words=words,
                    seconds=round(seconds, 2),
                )
                rounds.add_training(db, number, seconds)

    def _reorder(
        self, unit: Unit, pipeline: Pipeline, lessons: list[Document], config: Settings
    ) -> None:
        rng, pairs = self._rng, unit == "pair"
        with self._store.reading() as db:
            shares = {} if pairs else scarce.shares(db, config, rng)
            likely = set(scarce.likely_notes(db, shares, rng))
            imported = [] if pairs else notes.with_suggestions(db, "train")[:50]
            sample = picking.sample_notes(db, rng, POOL_WORDS, annotated=pairs)
            pool, numbers = picking.load_pool(db, chain(imported, sorted(likely), sample))
            asked = tasks.asked(db, unit, config.labels_event)
            length = max(QUEUE_LENGTH, _EACH * leases.people(db))
        # The other annotated notes show which labels are rare, and what has been seen.
        others = [lesson for lesson in lessons if lesson.id not in numbers]
        learner = picking.learner([*pool, *others], pipeline, unit, rng)
        queue = picking.pick(learner, numbers, config.strategy, length, config, asked)
        if hits := {numbers[note.id]: note for note in pool if numbers[note.id] in likely}:
            among = {note.id: number for number, note in hits.items()}
            every = picking.pick(learner, among, "random", POOL_WORDS, config, asked)
            queue = scarce.mixed_in(queue, every, hits, pipeline, shares, rng)
        with self._store.writing() as db:
            if settings.load(db).same_ground(config):
                tasks.replace_waiting(db, unit, queue)

    def _compare_with_given(
        self, pipeline: Pipeline, lessons: list[Document], config: Settings
    ) -> None:
        """Stop suggesting with the given model once ours matches it on notes held back."""
        words, held = sum(len(lesson.text.split()) for lesson in lessons), lessons[::4]
        if words < 1.2 * self._compared_words or sum(len(d.entities) for d in held) < 30:
            return
        self._compared_words = words
        with self._store.reading() as db:
            model = current_model(db, final=False)
            if model is None or model.kind != "given":
                return
            given = load_quick(db, model, self._store.path, self._terms)
        ours = blank_pipeline(config)
        ours.use_terms(pipeline.terms)
        ours.fit(Corpus([d for n, d in enumerate(lessons) if n % 4], config.language))
        if _score(ours, held) >= _score(given, held):
            with self._store.writing() as db:
                settings.change(db, use_given_model=False)


def _lesson(note: Document) -> Document:
    """The annotated stretch, from the heading above it, on which attributes depend."""
    first = note.entities[0].start if note.entities else 0
    above = [(start, heading) for start, heading in sections(note.text) if start <= first]
    if note.reviewed and above and above[-1][1]:
        start, nothing = above[-1][0], frozenset[str]()
        anchor = Review(start, start, nothing, nothing, nothing)
        note = replace(note, reviewed=(*note.reviewed, anchor))
    return note.annotated_part()


def _state(db: Connection) -> object:
    """Changes when there is something to learn, or the queues need filling."""
    return history.last_lesson(db), tasks.set_aside(db) // 10, tasks.any_asked(db, "pair")


def _score(pipeline: Pipeline, gold: list[Document]) -> float:
    scores = evaluate(gold, pipeline.pipe(gold, given_entities=not pipeline.entities))
    return scores.entities.micro.f1 * bool(pipeline.entities) + scores.relations.micro.f1
