"""What more annotation is likely to bring, as of the trainer's last checkpoint."""

from dataclasses import asdict, dataclass
from typing import Final

from pydantic import BaseModel

from chartmark.active.checkpoints import Checkpoint
from chartmark.active.stopping import Signal, expected_gain, outlook
from chartmark.store import Connection, annotations, findings, notes, rounds, settings

USUAL_PACE: Final = 3000
"""Words an hour, until five minutes of work have been timed."""


class Course(BaseModel):
    """What the trainer stores for this."""

    points: list[Checkpoint]
    pool_words: int
    event: int
    labels: list[str]


@dataclass(frozen=True, slots=True)
class Prospect(Signal):
    hour_gain: float | None
    """What another hour is likely to add to F1."""
    hour_examples: int
    """The examples that it would bring, at the rate so far."""


@dataclass(frozen=True, slots=True)
class Outlook:
    stop: bool
    """Whether more work on the queue is unlikely to pay. Rare labels may still need a search."""
    words_an_hour: int
    signals: list[Prospect]


def taught_by_layer(db: Connection) -> dict[str, dict[str, int]]:
    """The confirmed examples of each label in training notes."""
    schema = settings.load(db).schema
    return {
        layer: {label: counts.get(label, 0) for label in labels}
        for layer, labels, counts in (
            ("entities", schema.entity_labels, annotations.taught_counts(db, "entity")),
            ("relations", schema.relation_labels, annotations.taught_counts(db, "relation")),
        )
    }


def read_outlook(db: Connection) -> Outlook | None:
    if (stored := findings.load(db, "stopping")) is None:
        return None
    course = Course.model_validate_json(stored)
    examples = {layer: counts for layer, counts in taught_by_layer(db).items() if counts}
    found, (words, seconds) = outlook(course.points, examples, course.pool_words), rounds.pace(db)
    pace = round(3600 * words / seconds) if seconds >= 300 and words else USUAL_PACE
    read = max(1, notes.confirmed_words(db, "train"))
    more = max(0, min(pace, course.pool_words - read))

    def prospect(signal: Signal) -> Prospect:
        known = signal.change is not None and signal.state in ("improving", "learned")
        gain = expected_gain(signal.change or 0, 1 + more / read) if known else None
        return Prospect(
            **asdict(signal), hour_gain=gain, hour_examples=round(signal.examples * more / read)
        )

    return Outlook(found.stop, pace, list(map(prospect, found.signals)))
