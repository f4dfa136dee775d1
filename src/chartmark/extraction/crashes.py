"""Finding the note that ends its worker process, so that it fails alone."""

from collections.abc import Callable

from chartmark.extraction.annotating import Batch, Outcome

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
