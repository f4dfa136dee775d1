"""The live loop: retrain when confirmations arrive, and reorder the queues.

It has a process of its own, so it never competes with the server for Python's lock, and a crash
costs no work.
"""

import threading
import time
from itertools import chain
from pathlib import Path

import numpy as np

from chartmark.active import Unit
from chartmark.core import Document
from chartmark.metrics import evaluate
from chartmark.models import Pipeline
from chartmark.project.current_model import current_model, load_quick
from chartmark.project.live_model import LiveModel, blank_pipeline
from chartmark.runtime.jobs import Child, Tell
from chartmark.runtime.temporary import sweep
from chartmark.store import Connection, Store, history, leases, notes, settings, tasks
from chartmark.store.settings import Settings
from chartmark.text import Corpus
from chartmark.workbench.learn import selection
from chartmark.workbench.learn.rounds import Validator
from chartmark.workbench.learn.stop_checkpoints import add_checkpoint

POOL_WORDS = 120_000
"""Words of unlabelled text scored at each step: some thousands of passages."""
QUEUE_LENGTH = 30
_EACH = 10
"""A team gets this many tasks for each person at work, to last until the next step."""
_POLL_SECONDS = 0.1
_YIELD_SECONDS = 0.2
"""A confirmation is followed at once by drawing the next passage, which needs the cores more."""


class Trainer:
    """Call `step` whenever it is `due`."""

    def __init__(self, store: Store) -> None:
        self._store, self._model = store, LiveModel(store)
        self.validator = Validator(store)
        self._compared_words = 0
        self._picked: object = None
        self._put_off = 0
        with store.reading() as db:
            self._rng = np.random.default_rng([settings.load(db).seed, history.last_lesson(db)])

    def due(self) -> bool:
        with self._store.reading() as db:
            return _state(db) != self._picked

    def step(self) -> None:
        """Bring the model and the queues up to date."""
        with self._store.reading() as db:
            self._picked, earlier = _state(db), self._model.pipeline
        pipeline, lessons, config = self._model.learn()
        if pipeline is not earlier:
            self.validator.follow(pipeline if lessons else None, self._model.round)
        if not config.schema.entities:
            return
        # Newer lessons come first, but a steady stream of them must not leave the queue stale.
        if self._put_off < 2 and self.due():
            self._put_off += 1
            return
        self._put_off = 0
        self._reorder("passage", pipeline, lessons, config)
        with self._store.reading() as db:
            pairs_wanted = config.schema.relations and tasks.any_asked(db, "pair")
        if pairs_wanted:
            self._reorder("pair", pipeline, lessons, config)
        if config.use_given_model:
            self._compare_with_given(pipeline, lessons, config)
        add_checkpoint(self._store, pipeline, lessons, config, self.validator)
        self.validator.score()

    def _reorder(
        self, unit: Unit, pipeline: Pipeline, lessons: list[Document], config: Settings
    ) -> None:
        rng, pairs = self._rng, unit == "pair"
        with self._store.reading() as db:
            shares = {} if pairs else selection.shares(db, config, rng)
            likely = set(selection.likely_notes(db, shares, rng))
            imported = [] if pairs else notes.with_suggestions(db, "train")[:50]
            sample = selection.sample_notes(db, rng, POOL_WORDS, annotated=pairs)
            pool, numbers = selection.load_pool(db, chain(imported, sorted(likely), sample))
            asked = tasks.asked(db, unit, config.labels_event)
            length = max(QUEUE_LENGTH, _EACH * leases.people(db))
        # The other annotated notes show which labels are rare, and what has been seen.
        others = [lesson for lesson in lessons if lesson.id not in numbers]
        learner = selection.learner([*pool, *others], pipeline, unit, rng)
        queue = selection.pick(learner, numbers, config.strategy, length, config, asked)
        if hits := {numbers[note.id]: note for note in pool if numbers[note.id] in likely}:
            among = {note.id: number for number, note in hits.items()}
            every = selection.pick(learner, among, "random", POOL_WORDS, config, asked)
            queue = selection.mixed_in(queue, every, hits, pipeline, shares, rng)
        with self._store.writing() as db:
            if settings.load(db).same_ground(config):
                tasks.replace_waiting(db, unit, queue)

    def _compare_with_given(
        self, pipeline: Pipeline, lessons: list[Document], config: Settings
    ) -> None:
        """Stop suggesting with the given model once ours matches it on notes held back."""
        words, held = sum(len(lesson.text.split()) for lesson in lessons), lessons[::4]
        if words < 1.2 * self._compared_words or sum(len(d.entities) for d in held) < 30:
            return
        self._compared_words = words
        with self._store.reading() as db:
            model = current_model(db, final=False)
            if model is None or model.kind != "given":
                return
            given = load_quick(db, model, self._store.path, self._model.terms)
        ours = blank_pipeline(config)
        ours.use_terms(pipeline.terms)
        ours.fit(Corpus([d for n, d in enumerate(lessons) if n % 4], config.language))
        if _score(ours, held) >= _score(given, held):
            with self._store.writing() as db:
                settings.change(db, use_given_model=False)


def _state(db: Connection) -> object:
    """Changes when there is something to learn, or the queues need filling."""
    return history.last_lesson(db), tasks.set_aside(db) // 10, tasks.any_asked(db, "pair")


def _score(pipeline: Pipeline, gold: list[Document]) -> float:
    scores = evaluate(gold, pipeline.pipe(gold, given_entities=not pipeline.entities))
    return scores.entities.micro.f1 * bool(pipeline.entities) + scores.relations.micro.f1


class TrainingProcess:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._process: Child | None = None
        self.state = "stopped"
        """`starting`, `training`, `idle` or `stopped`."""
        self.load_failure: str | None = None
        self._death: str | None = None

    @property
    def failure(self) -> str | None:
        """Why suggestions are not improving. None again once a new trainer has caught up."""
        return self._death or self.load_failure

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        while self._thread.is_alive():
            if self._process:
                self._process.kill()
            self._thread.join(0.1)

    def _supervise(self) -> None:
        pause = 0.5
        while not self._stopping.is_set():
            self.state, started = "starting", time.monotonic()
            try:
                cause = self._run()
                sweep(self._project)
            except OSError as error:
                cause = str(error)
            if not self._stopping.is_set():
                self._death = f"Training stopped at {time.strftime('%H:%M')}: {cause}"
            self.state = "stopped"
            pause = 1.0 if time.monotonic() - started > 120 else min(2 * pause, 300)
            self._stopping.wait(pause)

    def _run(self) -> str:
        self._process = Child(train_forever, self._project)
        for message in self._process:
            self.state = message.get("state", self.state)
            if self.state == "idle":
                self._death = None
        return self._process.failure or "its process ended."


def train_forever(tell: Tell, project: str) -> None:
    with Store(Path(project)) as store:
        trainer, rested = Trainer(store), False
        while True:
            if trainer.due():
                tell({"state": "training"})
                time.sleep(_YIELD_SECONDS * rested)
                trainer.step()
                tell({"state": "idle"})
                rested = False
            else:
                rested = True
                trainer.validator.score()
                time.sleep(_POLL_SECONDS)
