"""An open project with its models: the one object that a server or a script annotates through."""

import copy
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from chartmark.core import Document, Entity, Schema
from chartmark.project.erasure import finish_erasing
from chartmark.project.pseudonyms import withhold_pseudonyms
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.runtime.temporary import sweep
from chartmark.store import Store, history, notes, settings, tasks
from chartmark.store.notes import Note
from chartmark.store.tasks import Queue, StoredTask
from chartmark.workbench.annotate import queues
from chartmark.workbench.annotate.edits import apply_edit
from chartmark.workbench.annotate.queues import open_task
from chartmark.workbench.annotate.sheets import Edit, Link, Mark, Sheet, entities_by_id, link
from chartmark.workbench.annotate.suggestions import Suggester, open_pairs
from chartmark.workbench.learn.trainer import TrainingProcess


class Workbench:
    """Every method may be called from any thread. After `start`, models retrain by themselves."""

    def __init__(self, project: StrPath, author: str | None = None) -> None:
        self.store = Store(Path(project))
        sweep(self.store.path)
        withhold_pseudonyms(self.store)
        self.author = author or local_user()
        self.suggester = Suggester(self.store)
        self.training = TrainingProcess(self.store.path)
        self._closing, self._dealing = threading.Event(), threading.Lock()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self.after_erasure: Callable[[], None] = lambda: None
        """Called when notes have been erased, to drop whatever was made from them."""
        with self.store.reading() as db:
            self.suggester.erasures = settings.load(db).erasures
            self._rng = np.random.default_rng([settings.load(db).seed, history.last_lesson(db)])

    def by(self, author: str) -> Self:
        """The same open project, for another person to work on."""
        other = copy.copy(self)
        other.author = author
        return other

    def start(self) -> None:
        finish_erasing(self.store)
        self._watcher.start()
        self.training.start()

    def _watch(self) -> None:
        while not self._closing.is_set():
            erasures = self.suggester.erasures
            self.suggester.refresh()
            if self.suggester.erasures != erasures:
                self.after_erasure()
            self.training.load_failure = self.suggester.failure
            self._closing.wait(0.1)

    def next_task(self, unit: Queue = "passage") -> Sheet | None:
        """The next task of a queue, or None when it has nothing left."""
        # People who ask at once would all be offered the same task, and all but one start again.
        with self._dealing:
            return queues.next_task(self.store, self.suggester, unit, self.author, self._rng)

    def task(self, number: int) -> Sheet:
        """A task as it stands, to go back to it."""
        with self.store.reading() as db:
            task = tasks.load(db, number)
        return open_task(self.store, self.suggester, task, self.author)

    def open_note(self, id: str) -> Sheet:
        with self._dealing:
            with self.store.reading() as db:
                task = queues.note_task(db, id)
            return open_task(self.store, self.suggester, task, self.author)

    def save(self, number: int, edit: Edit) -> int:
        """Returns the note's new revision once the edit is on the disk."""
        with self.store.writing() as db:
            return apply_edit(db, number, edit, self.author)

    def suggest_links(self, number: int, marks: list[Mark], focus: str) -> list[Link]:
        """Relations between the mark with the id `focus` and the others. Nothing is stored."""
        schema, task, note, marked, entities = self._marked(number, marks)
        is_open = open_pairs(task, note, entities, schema)
        names = {entity.key: id for id, entity in entities.items()}
        found = (r for r in self.suggester.links(marked) if entities.get(focus) in (r.head, r.tail))
        return [link(r, names, True) for r in found if schema.allows(r) and is_open(r)]

    def suggest_attributes(self, number: int, marks: list[Mark], focus: str) -> dict[str, str]:
        """The attributes that seem to hold of the mark with the id `focus`. Nothing is stored."""
        schema, _, _, marked, entities = self._marked(number, marks)
        if focus not in entities:
            return {}
        return self.suggester.attributes(marked, schema)[entities[focus].key]

    def _marked(
        self, number: int, marks: list[Mark]
    ) -> tuple[Schema, StoredTask, Note, Document, dict[str, Entity]]:
        """With the task and its note: the note with only these marks, and each one's entity.

        A blind task's marks are left out, so that nothing is suggested for them.
        """
        with self.store.reading() as db:
            schema = settings.load(db).schema
            task = tasks.load(db, number)
            note = notes.load(db, task.question.note)
        entities = {} if task.blind else entities_by_id(marks)
        marked = replace(note.document.bare(), entities=tuple(set(entities.values())))
        return schema, task, note, marked, entities

    def close(self) -> None:
        self._closing.set()
        self.training.stop()
        if self._watcher.is_alive():
            self._watcher.join(2)
        self.store.close()
        sweep(self.store.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
