"""The live model: fitted to the confirmed work in seconds, and stored in the project."""

import time
from dataclasses import replace

from chartmark.active.learner import Learner
from chartmark.clinical.cues import Cues, bundled_cues, parse_cues
from chartmark.clinical.sections import sections
from chartmark.core import Document, Review
from chartmark.models import Pipeline, Recipe
from chartmark.project.model_archives import pack_model
from chartmark.project.term_lists import TermCache
from chartmark.store import Connection, Store, history, models, notes, rounds, settings
from chartmark.store.settings import Settings

LESSON_WORDS = 500_000
"""The live model learns from at most this much, taking the most edited notes first."""


def blank_pipeline(config: Settings) -> Pipeline:
    options = {"distance": config.distance}
    recipe = Recipe(relation_options=options, language=config.language, seed=config.seed)
    pipeline = Pipeline(config.schema, recipe)
    pipeline.use_cues(project_cues(config))
    return pipeline


def project_cues(config: Settings) -> Cues:
    return parse_cues(config.cues) if config.cues else bundled_cues(config.language)


class LiveModel:
    """It keeps annotated text in memory from one fit to the next."""

    def __init__(self, store: Store) -> None:
        self._store, self.terms = store, TermCache()
        self._lessons: dict[int, tuple[object, Document | None]] = {}
        self.pipeline: Pipeline | None = None
        self.round = 0
        """That in which the pipeline was fitted."""
        self._event = -1

    def learn(self) -> tuple[Pipeline, list[Document], Settings]:
        """Bring the stored model up to date. Gives it, with what it was learned from."""
        with self._store.reading() as db:
            config, event = settings.load(db), history.last_lesson(db)
            lessons, number = self.lessons(db, config), rounds.latest(db)
            terms = self.terms.current(db, config)
        if event != self._event or self.pipeline is None:
            self.pipeline = blank_pipeline(config)
            self.pipeline.use_terms(terms)
            self._retrain(self.pipeline, lessons, event, number, config)
            self._event, self.round = event, number
        return self.pipeline, lessons, config

    def lessons(self, db: Connection, config: Settings) -> list[Document]:
        """The annotated stretch of each training note."""
        revisions, budget, kept = notes.worked_on(db, "train"), LESSON_WORDS, {}
        for number in sorted(revisions, key=lambda number: -revisions[number]):
            key = (revisions[number], config.schema_revision)
            if number not in self._lessons or self._lessons[number][0] != key:
                note = config.schema.restrict(notes.load(db, number).without_drafts)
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
                    models.forget(db, "live")
            return
        started = time.perf_counter()
        learner = Learner(lessons, pipeline)
        learner.fit()
        seconds = time.perf_counter() - started
        # The term lists are in the project already, and may be large.
        archive = pack_model(pipeline, self._store.path, terms=False)
        with self._store.writing() as db:
            latest = models.kept(db, "live")
            if settings.load(db).same_ground(config) and (latest is None or latest.event < event):
                words = notes.confirmed_words(db, "train")
                models.add_version(
                    db, "live", archive, pipeline.version, event=event, words=words, seconds=seconds
                )
                rounds.add_training(db, number, seconds)


def _lesson(note: Document) -> Document:
    """The annotated stretch, from the heading above it, on which attributes depend."""
    first = note.entities[0].start if note.entities else 0
    above = [(start, heading) for start, heading in sections(note.text) if start <= first]
    if note.reviewed and above and above[-1][1]:
        start, nothing = above[-1][0], frozenset[str]()
        anchor = Review(start, start, nothing, nothing, nothing)
        note = replace(note, reviewed=(*note.reviewed, anchor))
    return note.annotated_part()
