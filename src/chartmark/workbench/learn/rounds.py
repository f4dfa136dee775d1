"""The table of rounds, and scoring the live model on the validation notes for it."""

import time

from chartmark.core import Document
from chartmark.core.messages import Message
from chartmark.metrics import Evaluation, evaluate
from chartmark.models import Pipeline
from chartmark.store import Connection, Store, history, notes, rounds, settings
from chartmark.store.settings import Settings
from chartmark.text import Corpus

VALIDATION_WORDS = 50_000
"""About this much is scored, taking the notes in the order of import."""
_ROWS = 10
_REST = 20
"""After scoring, wait this many times as long, so that it hardly slows the loop."""


class Rounds(Message):
    rows: list[rounds.Totals]
    """Oldest first. Neighbouring rounds share a row once there are more than ten."""
    minutes: int = rounds.MINUTES
    """The active time, or the pause, that ends a round."""
    validation_words: int
    """Words confirmed in validation notes."""
    next_to_validate: str | None
    """The id of a validation note that is not finished."""


def read_rounds(store: Store) -> Rounds:
    with store.reading() as db:
        return Rounds(
            rows=rounds.totals(db, _ROWS),
            validation_words=notes.confirmed_words(db, "validation"),
            next_to_validate=next(
                (row["id"] for row in notes.in_lot_order(db, "validation")), None
            ),
        )


class Validator:
    """Keeps the score of the newest model's round up to date. Test notes are never read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pipeline: Pipeline | None = None
        self._round, self._rested = 0, 0.0
        self._seen: int | None = None
        """The last event when the model in hand was last looked at."""
        self._key: object = None
        self._gold = Corpus([])
        self.latest: Evaluation | None = None

    def follow(self, pipeline: Pipeline | None, number: int) -> None:
        """Take the model of this round, first giving any earlier round its last score."""
        if number != self._round:
            self.score(hurry=True)
        self._pipeline, self._round, self._seen = pipeline, number, None

    def score(self, *, hurry: bool = False) -> None:
        """Score the model if it or the validation notes have changed, and it is not too soon."""
        pipeline, started = self._pipeline, time.monotonic()
        if not (pipeline and self._round and (hurry or started >= self._rested)):
            return
        with self._store.reading() as db:
            if (event := history.last_event(db)) == self._seen:
                return
            config, fresh, self._seen = settings.load(db), self._seen is None, event
            if pipeline.schema != config.schema or not (self._load(db, config) or fresh):
                return
        if not (gold := self._gold.documents):
            self.latest = None
            return
        found = self.latest = evaluate(gold, pipeline.annotate(self._gold))
        entities, relations = found.entities.micro, found.relations.micro
        if entities.support:
            linked = relations.f1 if relations.support else None
            score = rounds.Validation(entities.f1, linked, len(gold), entities.support)
            with self._store.writing() as db:
                rounds.set_validation(db, self._round, score)
        self._rested = started + _REST * (time.monotonic() - started)

    def _load(self, db: Connection, config: Settings) -> bool:
        """Bring the confirmed validation notes up to date, and say whether they changed."""
        revisions = notes.worked_on(db, "validation")
        if (key := (revisions, config.schema_revision, config.language)) == self._key:
            return False
        gold: list[Document] = []
        words = 0
        for number in revisions:
            note = config.schema.restrict(notes.load(db, number).without_drafts)
            if note.reviewed and not note.synthetic:
                gold.append(note)
                if (words := words + len(note.text.split())) >= VALIDATION_WORDS:
                    break
        self._key, self._gold = key, Corpus(gold, config.language)
        return True
