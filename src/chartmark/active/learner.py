"""The active-learning loop. Its caller supplies the answers: an expert's, or gold labels."""

from collections.abc import Iterable, Mapping
from typing import get_args

import numpy as np

from chartmark.active import Unit
from chartmark.active.committee import Committee
from chartmark.active.decisions import decide
from chartmark.active.examples import Task, all_examples, unanswered
from chartmark.active.vectors import vectors
from chartmark.core import Document, InvalidValueError, LossReport, UsageError, unknown_name
from chartmark.models import Pipeline
from chartmark.models.pipeline import learnable
from chartmark.strategies import Pool, Strategy
from chartmark.strategies.base import picks_of
from chartmark.text import Corpus
from chartmark.text.compiled import Bools


class Learner:
    """Call `query` for tasks, `teach` with the notes as annotated, `fit`, and go round again.

    Notes of the validation and test splits are never asked about or learned from. Synthetic
    notes are learned from, but never asked about. A `Corpus` is used with what it has cached.
    """

    def __init__(
        self,
        documents: Iterable[Document] | Corpus,
        pipeline: Pipeline,
        unit: Unit = "passage",
        *,
        rng: np.random.Generator | None = None,
    ) -> None:
        if unit not in get_args(Unit):
            raise unknown_name("unit", unit, get_args(Unit))
        if not pipeline.layers():
            raise UsageError("Nothing to learn: the schema has no labels for the chosen models.")
        self.pipeline, self.unit = pipeline, unit
        if not isinstance(documents, Corpus):
            documents = Corpus(documents, pipeline.recipe.language)
        self.corpus = learnable(documents, LossReport())
        self._places = {document.id: n for n, document in enumerate(self.corpus.documents)}
        for place, document in enumerate(self.corpus.documents):
            if self._places[document.id] != place:
                raise InvalidValueError(f"Two notes have the id {document.id!r}.")
        self.rng = rng or np.random.default_rng(pipeline.recipe.seed)

    def teach(self, documents: Iterable[Document]) -> None:
        """Replace what is known about these notes."""
        notes = list(self.corpus.documents)
        for document in documents:
            place = self._places.get(document.id)
            if place is None or notes[place].text != document.text:
                raise InvalidValueError(f"Note {document.id!r} is not one of the learner's notes.")
            if document.held_out:
                raise InvalidValueError(f"Note {document.id!r} is in the {document.split} split.")
            notes[place] = document
        self.corpus = self.corpus.with_documents(notes)

    def fit(self) -> LossReport:
        return self.pipeline.fit(self.corpus)

    def query(
        self,
        strategy: Strategy,
        count: int,
        priorities: Mapping[str, float] | None = None,
        *,
        among: Iterable[str] | None = None,
        repeats: bool = True,
        asked: Iterable[int] = (),
        answerable: Bools | None = None,
    ) -> list[Task]:
        """Up to `count` unanswered tasks, best first.

        `priorities` weigh labels up or down, and `among` names the notes to choose from. Without
        `repeats`, no strategy can pick a task that only repeats another, here or among the
        fingerprints of those `asked` elsewhere. `answerable` marks the examples that may be asked.
        """
        examples = all_examples(self.corpus, self.pipeline, self.unit)
        is_open, keys = unanswered(examples, self.pipeline), examples.fingerprints()
        rows = np.flatnonzero(is_open if answerable is None else is_open & answerable)
        if any(synthetic := [bool(document.synthetic) for document in self.corpus.documents]):
            rows = rows[~np.array(synthetic)[self.corpus.tokens.text_of(examples.firsts[rows])]]
        if among is not None:
            notes = self.corpus.tokens.text_of(examples.firsts[rows])
            rows = rows[np.isin(notes, [self._places[id] for id in among])]
        repeated = np.ones(len(rows), np.bool_)
        repeated[np.unique(keys[rows], return_index=True)[1]] = False
        repeated |= np.isin(keys[rows], np.append(keys[~is_open], np.fromiter(asked, np.int64)))
        if not repeats:
            rows, repeated = rows[~repeated], repeated[~repeated]
        if count < 1 or not len(rows):
            return []
        read, examples = examples.take(np.flatnonzero(~is_open)), examples.take(rows)
        pipeline, committee = self.pipeline, Committee(self.pipeline, self.corpus)
        pool = Pool(
            examples.words().astype(np.float64),
            repeated,
            lambda some: decide(examples.take(some), read, pipeline, committee, priorities or {}),
            lambda some: (vectors(examples.take(some), pipeline), vectors(read, pipeline)),
        )
        return examples.take(picks_of(strategy, pool, count, self.rng)).tasks()
