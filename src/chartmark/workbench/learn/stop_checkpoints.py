"""Taking the checkpoints from which the dashboard tells when to stop."""

from dataclasses import replace
from itertools import accumulate

from chartmark.active.checkpoints import GROWTH, STOP_WORDS, Trail, summed
from chartmark.core import Document
from chartmark.models import Pipeline
from chartmark.project.live_model import blank_pipeline
from chartmark.project.stopping import Course
from chartmark.store import Connection, Store, findings, history, notes, settings, tasks
from chartmark.store.settings import Settings
from chartmark.text import Corpus
from chartmark.workbench.learn.rounds import Validator


def add_checkpoint(
    store: Store,
    pipeline: Pipeline,
    lessons: list[Document],
    config: Settings,
    validator: Validator,
) -> None:
    """Add a checkpoint of this model, if enough has been read since the last."""
    labels = [*config.schema.entity_labels, *config.schema.relation_labels]
    with store.reading() as db:
        words, event = notes.confirmed_words(db, "train"), history.last_event(db)
        stored = findings.load(db, "stopping")
        course = Course.model_validate_json(stored) if stored else None
        if course and (course.labels != labels or course.points[-1].words > GROWTH * words):
            course = None
        if not (words and lessons) or (course and not Trail(course.points).due(words)):
            return
        trail = Trail.from_json(findings.load(db, "checkpoints") or "[]") if course else Trail()
        edits = summed(tasks.edits_since(db, course.event)) if course else {}
        known, pool_words = _stop_set(db, config), notes.words_in(db, "train")
    inputs = Corpus((note.bare() for note in known), config.language)
    if not trail.points or trail.points[-1].words * 2 < words:
        _catch_up(trail, pipeline, lessons, words, inputs, config)
    validator.score(hurry=True)
    trail.add(words, pipeline.annotate(inputs), known, validator.latest, edits)
    light = [replace(point, unread={}) for point in trail.points]
    course = Course(points=light, pool_words=pool_words, event=event, labels=labels)
    with store.writing() as db:
        if settings.load(db).same_ground(config):
            findings.keep(db, "checkpoints", trail.to_json())
            findings.keep(db, "stopping", course.model_dump_json())


def _stop_set(db: Connection, config: Settings) -> list[Document]:
    found, left = [], STOP_WORDS
    for row in notes.in_lot_order(db, "train", finished=True):
        found.append(config.schema.restrict(notes.load(db, row["note"]).without_drafts))
        if (left := left - row["words"]) <= 0:
            break
    return found


def _catch_up(
    trail: Trail,
    pipeline: Pipeline,
    lessons: list[Document],
    words: int,
    inputs: Corpus,
    config: Settings,
) -> None:
    """After an import there is no recent model to compare with, so make one from less text."""
    sizes = list(accumulate(len(lesson.text) for lesson in lessons))
    if count := sum(size * GROWTH < sizes[-1] for size in sizes):
        (earlier := blank_pipeline(config)).use_terms(pipeline.terms)
        earlier.fit(Corpus(lessons[:count], config.language))
        if (fewer := words * sizes[count - 1] // sizes[-1]) > (
            trail.points[-1].words if trail.points else 0
        ):
            trail.add(fewer, earlier.annotate(inputs), inputs.documents, edits={})
