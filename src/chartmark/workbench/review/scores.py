"""The scores on held-out notes, the errors behind them, and the sample of a rare event."""

from collections import Counter
from typing import Literal

from pydantic import Field

from chartmark.api.sample import Sample, read_sample
from chartmark.core.messages import Message
from chartmark.metrics.errors import Error, Kind, Layer, Side
from chartmark.project.current_model import HELD_OUT
from chartmark.project.scores import ERRORS, Assessment, read_assessment
from chartmark.runtime.jobs import JobRun
from chartmark.store import Store, findings, history, notes, tallies
from chartmark.store.doubles import Waiting, waiting_notes
from chartmark.workbench.review.excerpts import Excerpt, excerpt


class Scored(Message):
    run: JobRun
    assessment: Assessment | None
    splits: dict[str, dict[str, int]]
    """For each split: `notes`, `patients`, `words`, `confirmed_words`, `complete`, `withheld`."""
    waiting: list[Waiting]
    """Held-out notes that are annotated, and count once a second person has been over them."""
    scorings: int
    looks: int
    """How often the test notes were scored, and pages of their errors opened."""


class Sampled(Message):
    run: JobRun
    sample: Sample | None


def read_scores(store: Store, run: JobRun) -> Scored:
    """The run is read first, so that a finished one never comes without its scores."""
    with store.reading() as db:
        return Scored(
            run=run,
            assessment=read_assessment(db),
            splits=tallies.of_splits(db, HELD_OUT),
            waiting=list(waiting_notes(db).values()),
            scorings=len(history.occurrences(db, history.SCORED)),
            looks=len(history.occurrences(db, history.LOOKED)),
        )


def read_sampled(store: Store, run: JobRun) -> Sampled:
    with store.reading() as db:
        return Sampled(run=run, sample=read_sample(db))


class ErrorQuery(Message):
    split: Literal["validation", "test"] = "validation"
    layer: Layer | None = None
    kind: Kind | None = None
    label: str | None = None
    offset: int = Field(0, ge=0)


class Shown(Message):
    label: str
    text: Excerpt


class ShownError(Message):
    note: str
    layer: Layer
    kind: Kind
    gold: Shown | None
    predicted: Shown | None


class ErrorPage(Message):
    total: int
    """Errors that match."""
    labels: dict[str, int]
    """All of the split's errors, by label."""
    errors: list[ShownError]


def error_page(store: Store, query: ErrorQuery, author: str, limit: int = 30) -> ErrorPage:
    """Every page of test errors is recorded before it is given."""
    with store.reading() as db:
        stored = findings.load(db, "test errors" if query.split == "test" else "validation errors")
        every = ERRORS.validate_json(stored or "[]")
        found = [
            error
            for error in every
            if query.layer in (None, error.layer)
            and query.kind in (None, error.kind)
            and (query.label is None or query.label in _labels(error))
        ]
        page = found[query.offset : query.offset + limit]
        texts = {
            id: notes.load(db, notes.number_of(db, id) or 0).document.text
            for id in {e.note for e in page}
        }
    if query.split == "test" and every:
        with store.writing() as db:
            history.record(db, author, history.LOOKED, {"errors": len(page)})
    labels = Counter(label for error in every for label in _labels(error))
    shown = [_shown(error, texts[error.note]) for error in page]
    return ErrorPage(total=len(found), labels=dict(labels.most_common()), errors=shown)


def _labels(error: Error) -> set[str]:
    return {side.label for side in (error.gold, error.predicted) if side}


def _shown(error: Error, text: str) -> ShownError:
    around = [span for s in (error.gold, error.predicted) if s for end in s.ends for span in end]

    def side(found: Side | None) -> Shown | None:
        spans = [span for end in found.ends for span in end] if found else []
        return Shown(label=found.label, text=excerpt(text, spans, around)) if found else None

    sides = {"gold": side(error.gold), "predicted": side(error.predicted)}
    return ShownError(note=error.note, layer=error.layer, kind=error.kind, **sides)
