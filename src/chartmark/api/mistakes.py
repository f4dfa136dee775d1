"""`mistakes`: confirmed work that deserves a second look."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np

from chartmark.active.mistakes import LEAST_DOUBT, Mistake, likely_mistakes
from chartmark.core import LossReport, Progress, infer_schema, silent
from chartmark.core.held_out import HeldOut, wording
from chartmark.formats import ReadOptions
from chartmark.models import Pipeline, Recipe
from chartmark.project.live_model import blank_pipeline
from chartmark.project.sources import SchemaSource, declared
from chartmark.project.term_lists import TermCache
from chartmark.project.training_notes import teaching_notes
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Connection, Store, history, is_project, notes, settings, tasks
from chartmark.store.tasks import Question
from chartmark.text import Corpus

QUEUE_LENGTH: Final = 200


def mistakes(
    source: StrPath,
    *,
    least: float = LEAST_DOUBT,
    schema: SchemaSource = None,
    language: str | None = None,
    seed: int = 0,
    reading: ReadOptions | None = None,
    author: str | None = None,
    progress: Progress = silent,
) -> list[Mistake]:
    """The training annotations with at least this doubt, from 0 to 1, the likeliest slip first.

    In a project they also become the queue of mistakes, less those that were looked at before.
    """
    if not is_project(Path(source)):
        given, language = declared(source, schema, language)
        taught = teaching_notes(source, reading, LossReport(), progress, HeldOut())
        blank = Pipeline(given or infer_schema(taught), Recipe(language=language, seed=seed))
        return likely_mistakes(list(map(blank.schema.restrict, taught)), blank, least, progress)
    with Store(Path(source)) as store:
        with store.reading() as db:
            config = settings.load(db)
            worked = (
                notes.load(db, number).without_drafts for number in notes.worked_on(db, "train")
            )
            taught = [config.schema.restrict(d) for d in worked if d.reviewed or d.judgements]
            (blank := blank_pipeline(config)).use_terms(TermCache().current(db, config))
        found = likely_mistakes(taught, blank, least, progress)
        with store.reading() as db:
            seen = tasks.asked(db, "passage", 0)
            found = [mistake for mistake in found if _fingerprint(mistake) not in seen]
            asked = _questions(db, found[: 2 * QUEUE_LENGTH], config.language)
        # One look at a sentence settles all of its doubts.
        firsts = {(q.note, q.start, q.end): q for q in reversed(asked)}
        queue = [q for q in asked if firsts[q.note, q.start, q.end] is q][:QUEUE_LENGTH]
        with store.writing() as db:
            settings.check_no_erasure(db, config.erasures)
            tasks.replace_waiting(db, "mistake", queue)
            history.record(db, author or local_user(), "find mistakes", {"found": len(found)})
    return found


def _fingerprint(mistake: Mistake) -> int:
    return wording(repr((mistake.note, mistake.layer, mistake.spans, mistake.labelled)))


def _questions(db: Connection, found: Sequence[Mistake], language: str) -> list[Question]:
    """A task for the sentences of each."""
    numbers = {mistake.note: notes.number_of(db, mistake.note) for mistake in found}
    places = {id: place for place, id in enumerate(id for id in numbers if numbers[id])}
    if not (found := [mistake for mistake in found if mistake.note in places]):
        return []
    corpus = Corpus((notes.load(db, numbers[id] or 0).document for id in places), language)
    spans = [(places[m.note], m.spans[0][0], max(end for _, end in m.spans)) for m in found]
    firsts, lasts = corpus.tokens.covering(*np.array(spans).T)
    lows, highs = corpus.sentence_of(firsts), corpus.sentence_of(np.maximum(lasts - 1, firsts)) + 1
    _, starts, ends = corpus.tokens.spans(corpus.sentences[lows], corpus.sentences[highs])
    return [
        Question(
            "passage", numbers[m.note] or 0, start, end, None, _fingerprint(m), m.reason, "mistake"
        )
        for m, start, end in zip(found, starts.tolist(), ends.tolist(), strict=True)
    ]
