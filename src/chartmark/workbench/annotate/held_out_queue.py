"""Asking for held-out notes: a steady share drawn at random, and the sample of a rare event."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from chartmark.core import Split
from chartmark.store import Connection, effort, notes, strata, tasks
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question, Queue

REASONS: Final[dict[Split, str]] = {
    "test": "A test note: it has no suggestions, so that it can measure the model fairly.",
    "validation": "A validation note: it shows how the model is doing, and is never learned from.",
}


def whole(db: Connection, number: int, reason: str, queue: Queue = "note") -> Question:
    length = len(notes.load(db, number).document.text)
    return Question("note", number, 0, length, None, number, reason, queue)


def drawn(db: Connection, split: Split, queue: Queue, config: Settings) -> Iterator[Question]:
    """The split's notes that nobody has been asked about, in their random order."""
    for row in notes.in_lot_order(db, split):
        question = Question("note", row["note"], 0, 0, None, row["note"], "", queue)
        if not tasks.was_asked(db, question, config.labels_event):
            yield whole(db, row["note"], REASONS[split], queue)


def due(db: Connection, queue: Queue, config: Settings) -> Iterator[Question]:
    """The next note of a held-out split, if that would bring it nearer to its share."""
    words, share = effort.words(db), config.blind_share
    for split, part in zip(REASONS, (share, share / 2), strict=True):
        owed = words["train"] * part / (1 - 1.5 * share) - words[split]
        for question in islice(drawn(db, split, queue, config), int(owed > 0)):
            if len(notes.load(db, question.note).document.text.split()) <= 2 * owed:
                yield question


def sampled(db: Connection, config: Settings) -> Iterator[Question]:
    """The sample's open notes. The strata advance together, so that it can be scored midway."""
    labels, since = tuple(config.sample_labels), config.labels_event
    names = [*(schema := config.schema.only(labels)).entity_labels, *schema.relation_labels]
    reason = f"A test note, without suggestions. Mark only {', '.join(names)}."
    places = [
        (place / max(1, count - 2), row["note"])
        for stratum, count in config.sample_sizes.items()
        for place, row in enumerate(strata.first(db, stratum, count, labels, since), -1)
        if not (row["asked"] or row["complete"])
    ]
    for _, number in sorted(places) if names else ():
        length = len(notes.load(db, number).document.text)
        yield Question("note", number, 0, length, None, -number, reason, "sample", labels)
