"""Finding passages by their words, and sending them to the queue."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from chartmark.active.examples import Task, all_examples
from chartmark.core import Document, InvalidValueError, Span
from chartmark.core.messages import Message, Offset
from chartmark.project.live_model import blank_pipeline
from chartmark.store import Connection, Store, notes, search, settings, tasks
from chartmark.store.settings import Settings
from chartmark.store.tasks import Question
from chartmark.text import Corpus, batches
from chartmark.text.compiled import Ints
from chartmark.text.finding import find_phrase

_MOST_NOTES = 2_000
"""Notes that hold every word of a query are read until this many have been."""
_CONTEXT = 150
_QUOTES = re.compile(r"""["“”„«»]|(?<!\w)['‘’]|['‘’](?!\w)""")
"""People put them round a phrase, which is searched for as one anyway."""


class Place(Message):
    note: str
    start: Offset
    """Any offset in the passage."""


class Hit(Place):
    before: str
    match: str
    after: str
    confirmed: bool
    queued: bool


class Queued(Message):
    added: int
    """Passages that were not asked for already."""
    tasks: list[int]
    """The task of each passage that is not confirmed, in order."""


def find_notes(store: Store, id: str, offset: int, limit: int) -> list[dict[str, Any]]:
    with store.reading() as db:
        return notes.listing(db, id, offset, limit)


def find_passages(store: Store, query: str, limit: int, offset: int = 0) -> list[Hit]:
    """Passages of training notes with these words in a row, each wording once. The last word may
    be the start of a longer one.
    """
    hits, query = dict[int, Hit | None](), _QUOTES.sub(" ", query)
    with store.reading() as db:
        config = settings.load(db)
        loaded = (
            notes.load(db, n).without_drafts
            for n in islice(search.matching(db, query), _MOST_NOTES)
        )
        for batch in batches(loaded, 100_000):
            corpus = Corpus(batch, config.language)
            for note, task, (start, end) in _passages(
                corpus, config, find_phrase(corpus.tokens, query)
            ):
                if task.fingerprint not in hits:
                    wanted = len(hits) >= offset
                    hits[task.fingerprint] = (
                        _hit(db, config, note, task, (start, end)) if wanted else None
                    )
                if len(hits) >= offset + limit:
                    return list(filter(None, hits.values()))
    return list(filter(None, hits.values()))


def _hit(db: Connection, config: Settings, note: Document, task: Task, span: Span) -> Hit:
    (start, end), line = span, tasks.in_line(db, _question(db, task, ""))
    return Hit(
        note=note.id,
        start=start,
        before=note.text[max(task.start, start - _CONTEXT) : start],
        match=note.text[start:end],
        after=note.text[end : min(task.end, end + _CONTEXT)],
        confirmed=config.schema.fully_reviewed(note, task.start, task.end),
        queued=bool(line and line.requested),
    )


def request_passages(store: Store, places: Iterable[Place], reason: str) -> Queued:
    """Put the passages at these places first in the queue."""
    with store.reading() as db:
        config = settings.load(db)
        questions = [q for place in places for q in _unconfirmed(db, config, place, reason)]
    queued = Queued(added=0, tasks=[])
    with store.writing() as db:
        for question in questions:
            line = tasks.in_line(db, question)
            queued.tasks.append(line.number if line else tasks.add(db, question))
            if not (line and line.requested):
                tasks.update(db, queued.tasks[-1], requested=True, reason=reason)
                queued.added += 1
    return queued


def _unconfirmed(db: Connection, config: Settings, place: Place, reason: str) -> list[Question]:
    """The passage at the place, unless it is done."""
    missing = InvalidValueError(f"No training note {place.note!r} has a passage at that place.")
    number = notes.number_of(db, place.note)
    if number is None or notes.is_blind(db, number):
        raise missing
    if (note := notes.load(db, number).without_drafts).split != "train":
        raise missing
    corpus = Corpus([note], config.language)
    first = np.searchsorted(corpus.tokens.ends, [place.start], side="right")
    if first[0] == len(corpus.tokens):
        raise missing
    return [
        _question(db, task, reason)
        for _, task, _ in _passages(corpus, config, (first, first + 1))
        if not config.schema.fully_reviewed(note, task.start, task.end)
    ]


def _passages(
    corpus: Corpus, config: Settings, found: tuple[Ints, Ints]
) -> Iterator[tuple[Document, Task, Span]]:
    """For each range of tokens: its note, its passage and its offsets."""
    examples = all_examples(corpus, blank_pipeline(config), "passage")
    holders = examples.take(np.searchsorted(examples.firsts, found[0], side="right") - 1).tasks()
    columns = (column.tolist() for column in corpus.tokens.spans(*found))
    for task, document, start, end in zip(holders, *columns, strict=True):
        yield corpus.documents[document], task, (start, end)


def _question(db: Connection, task: Task, reason: str) -> Question:
    number = notes.number_of(db, task.document) or 0
    return Question(
        "passage", number, task.start, task.end, None, task.fingerprint, reason, "passage"
    )
