"""What a worker does with a batch of notes, wherever it runs, and if a note kills it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from chartmark.core import ChartmarkError, Document
from chartmark.core.errors import safe_message
from chartmark.formats.common.writing import encode
from chartmark.models import Pipeline, load_pipeline

Batch = Sequence[tuple[Document, bytes]]
"""Notes, each with the digest that its result is kept under."""


class Outcome(NamedTuple):
    """A note's piece of the output, or the reason why it has none."""

    id: str
    digest: bytes
    piece: bytes | str


@dataclass(frozen=True, slots=True)
class Extraction:
    """Everything that decides a note's piece, but for the note.

    `confirmed` says that the notes' annotations are a person's work in a project.
    """

    model: Path
    version: str
    to: str = "jsonl"
    given_entities: bool = False
    confirmed: bool = False

    def load(self, folder: Path) -> Pipeline:
        pipeline = load_pipeline(folder)
        if pipeline.version != self.version:
            raise ChartmarkError(f"{self.model} was replaced during the run. Start again.")
        return pipeline


def has_given(note: Document) -> bool:
    """Whether a person or a model has looked for the note's entities."""
    return note.annotated or note.predicted is not None


def _outcomes(pipeline: Pipeline, job: Extraction, batch: Batch) -> list[Outcome]:
    """An outcome for each note. One note's failure does not touch the others."""
    try:
        return _pieces(pipeline, job, batch)
    except Exception as error:
        if len(batch) == 1:
            return [Outcome(batch[0][0].id, batch[0][1], safe_message(error))]
    return [outcome for item in batch for outcome in _outcomes(pipeline, job, [item])]


def annotate(pipeline: Pipeline, job: Extraction, batch: Batch) -> list[Outcome]:
    """The function that every way of running calls."""
    outcomes = _outcomes(pipeline, job, batch)
    if all(isinstance(outcome.piece, str) for outcome in outcomes):
        # A model that fails on an empty note too is itself at fault, which ends the run.
        next(pipeline.pipe([Document("empty", "")], given_entities=job.given_entities))
    return outcomes


def _pieces(pipeline: Pipeline, job: Extraction, batch: Batch) -> list[Outcome]:
    found = pipeline.pipe((note for note, _ in batch), given_entities=job.given_entities)
    unsought = set(pipeline.schema.relation_labels).difference(pipeline.linked())
    sought = pipeline.schema.without((), unsought, ())
    outcomes = []
    for (note, digest), predicted in zip(batch, found, strict=True):
        known = note if job.confirmed else note.bare()
        assessed = not job.given_entities or has_given(note)
        piece = encode(job.to, known, predicted, sought, assessed=assessed)
        outcomes.append(Outcome(note.id, digest, piece))
    return outcomes


Attempt = Callable[[Batch], list[Outcome] | None]
"""Runs a batch in a worker, and gives None if that worker dies."""


def isolated(attempt: Attempt, batch: Batch) -> list[Outcome]:
    """An outcome for each note, halving the batch for as long as it kills workers."""
    if (outcomes := attempt(batch)) is not None:
        return outcomes
    if half := len(batch) // 2:
        return isolated(attempt, batch[:half]) + isolated(attempt, batch[half:])
    ((note, digest),) = batch
    return [Outcome(note.id, digest, "its worker process died, perhaps for lack of memory.")]
