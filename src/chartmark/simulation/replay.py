"""Replaying the annotation loop on a gold corpus, to compare models and strategies."""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chartmark.active.checkpoints import Trail
from chartmark.active.examples import Task, all_examples, unanswered
from chartmark.active.learner import Learner
from chartmark.core import ChartmarkError, Document, LossReport, Schema
from chartmark.metrics.scores import total
from chartmark.models import Pipeline, teaches
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.journal import Entry
from chartmark.simulation.oracle import Oracle
from chartmark.simulation.rounds import correct, round_of
from chartmark.simulation.scorer import StepScorer, learned_scores
from chartmark.simulation.steps import PASSIVE, Step, score_columns
from chartmark.simulation.stop_rule import StopWatch, draw_stop_set
from chartmark.text import Corpus, covering_distance, relation_distances
from chartmark.text.compiled import Bools, Ints


class Simulation:
    """One experiment on one corpus. Test notes are only ever scored.

    `further` holds the notes of other test sources. Rounds of whole notes are scored on the
    `validation` notes, if there are any. Synthetic notes take no part, and are counted in `loss`.
    """

    def __init__(
        self,
        train: Sequence[Document],
        test: Sequence[Document],
        schema: Schema,
        experiment: Experiment,
        *,
        further: Sequence[Sequence[Document]] = (),
        validation: Sequence[Document] = (),
    ) -> None:
        self.experiment, self.schema, self.loss = experiment, schema, LossReport()
        self.given, self._layer = experiment.given, experiment.layers[-1]
        if not self._labels:
            raise ChartmarkError(f"The training notes have no {self._layer} to learn.")
        paired = experiment.asked_by == "pair"
        # A synthetic note would give away the labels of a note that has not been asked about yet.
        pool = [d for d in self._real(train) if teaches(d)]
        gold = [d for d in pool if schema.fully_reviewed(d) or (paired and d.judgements)]
        self.loss.add(
            "note left out of the pool: only part of it is confirmed", len(pool) - len(gold)
        )
        if not gold:
            raise ChartmarkError("No training note is fully annotated, so none can answer.")
        self.tests = [StepScorer(self._real(notes), experiment) for notes in (test, *further)]
        if not any(d.annotated for d in self.tests[0].gold):
            raise ChartmarkError("No test note is annotated, so there is nothing to score against.")
        for number, source in enumerate(self.tests[1:], 2):
            if not self._scorable(source.gold):
                raise ChartmarkError(
                    f"Test source {number} has nothing to score against: no confirmed note in it "
                    f"has any of the labels to learn ({', '.join(self._labels)})."
                )
        checked = [d for d in self._real(validation) if d.reviewed or d.judgements]
        self.validation = StepScorer(checked, experiment) if self._scorable(checked) else None
        self._use(Corpus(gold, experiment.language))
        for model in experiment.models:
            self.loss.counts.update(self.pipeline(model, 0).omissions)

    def _use(self, gold: Corpus) -> None:
        self.gold, self._distance = gold, covering_distance(relation_distances(gold))
        # Every run starts from this, and shares the features that are cached on it.
        self._blank = gold.with_documents(Oracle(gold.documents, self.given).known.values())
        self._stop_set = draw_stop_set(gold.documents, self.experiment)

    def _real(self, notes: Sequence[Document]) -> list[Document]:
        real = [note for note in notes if not note.synthetic]
        self.loss.add("synthetic note left out: only real notes are used", len(notes) - len(real))
        return real

    @property
    def _labels(self) -> Sequence[str]:
        linked = self._layer == "relations"
        return self.schema.relation_labels if linked else self.schema.entity_labels

    def _scorable(self, notes: Sequence[Document]) -> bool:
        checked, labels = (d for d in notes if d.reviewed or d.judgements), set(self._labels)
        return any(a.label in labels for note in checked for a in getattr(note, self._layer))

    @property
    def steps_per_run(self) -> int:
        return math.floor(self.experiment.until / self.experiment.step + 1e-9)

    def only(self, relation: str) -> "Simulation":
        """The same experiment with one relation label, on the pairs that allow it."""
        others = [label for label in self.schema.relation_labels if label != relation]
        own, schema = copy.copy(self), self.schema.without((), others, ())
        own.schema, own.tests = schema, [source.restricted(schema) for source in self.tests]
        own.validation = self.validation and self.validation.restricted(schema)
        own._use(self.gold.with_documents(map(schema.restrict, self.gold.documents)))
        return own

    def passive(self, model: str) -> Step:
        pipeline = self.pipeline(model, self.experiment.seed)
        started = time.perf_counter()
        pipeline.fit(self.gold)
        seconds = time.perf_counter() - started
        pool = self._learner(pipeline, self._answerable(pipeline))[2]
        return self._step(model, PASSIVE, 0, pipeline, pool, pool, seconds)

    def active(self, model: str, name: str, seed: int) -> Iterator[Step]:
        return (entry.step for entry in self.entries(model, name, seed))

    def entries(
        self,
        model: str,
        name: str,
        seed: int,
        earlier: Sequence[Entry] = (),
        trail: Trail | None = None,
    ) -> Iterator[Entry]:
        """The steps of one run that follow the earlier ones, as if it had never stopped."""
        if name == PASSIVE:
            yield Entry(self.passive(model))
            return
        pipeline = self.pipeline(model, seed)
        spent, answerable = np.zeros(4, np.int64), self._answerable(pipeline)
        learner, oracle, pool = self._learner(pipeline, answerable)
        for entry in earlier:
            learner.teach(oracle.answer(tasks := oracle.tasks(entry.picks)))
            learner.rng.bit_generator.state = entry.luck or {}
            spent += self._effort(tasks)
        if earlier:
            learner.fit()
        steps = [entry.step for entry in earlier]
        learned = steps[-1].learned if steps else {}
        watch = StopWatch(self._stop_set, int(pool[1]), trail or Trail(), learned)
        for step in range(len(earlier) + 1, self.steps_per_run + 1):
            count = max(1, round(step * self.experiment.step * pool[0]) - spent[0])
            count = min(count, self.experiment.most or count)
            # Every strategy starts from the same random examples, so that runs pair up by seed.
            strategy = self.experiment.strategy(model, name if step > 1 else "random")
            started = time.perf_counter()
            tasks = learner.query(strategy, count, answerable=answerable)
            seconds = time.perf_counter() - started
            if not tasks:
                return
            answers = oracle.answer(tasks)
            work = correct(answers, pipeline, fitted=step > 1) if learner.unit == "note" else None
            started = time.perf_counter()
            learner.teach(answers)
            learner.fit()
            training = time.perf_counter() - started
            spent += self._effort(tasks)
            done = self._step(model, name, step, pipeline, spent, pool, seconds + training)
            due, validated = watch.due(done.words), None
            if self.validation and (due or work):
                validated = self.validation.evaluate(pipeline)
            if due:
                watch.look(pipeline, oracle.known, done.words, validated)
            if work:
                record = round_of(done, steps, work, training, validated, self.experiment)
                done = replace(done, round=record)
            steps.append(replace(done, learned=watch.learned))
            picks = [(t.document, t.start, t.end, t.keys) for t in tasks]
            yield Entry(steps[-1], picks, dict(learner.rng.bit_generator.state), watch.trail)

    def pipeline(self, model: str, seed: int) -> Pipeline:
        recipe = self.experiment.recipe(model)
        # The distance defines the pool, so it must not move as labels arrive.
        options = {"distance": self._distance, **recipe.relation_options}
        return Pipeline(self.schema, replace(recipe, seed=seed, relation_options=options))

    def _learner(
        self, pipeline: Pipeline, answerable: Bools | None
    ) -> tuple[Learner, Oracle, Ints]:
        oracle = Oracle(self.gold.documents, self.given)
        learner = Learner(self._blank, pipeline, self.experiment.asked_by)
        examples = all_examples(learner.corpus, pipeline, learner.unit)
        if answerable is not None:
            examples = examples.take(np.flatnonzero(answerable))
        if not (tasks := examples.tasks()):
            raise ChartmarkError(f"The training notes hold no {learner.unit} to ask about.")
        return learner, oracle, self._effort(tasks)

    def _answerable(self, pipeline: Pipeline) -> Bools | None:
        """The pairs that the gold notes settle: one that nobody judged has no answer."""
        if self.experiment.asked_by != "pair":
            return None
        return ~unanswered(all_examples(self.gold, pipeline, "pair"), pipeline)

    def _effort(self, tasks: Sequence[Task]) -> Ints:
        """Examples, words, tokens and characters. A sentence counts once for each of its pairs."""
        places = {document.id: n for n, document in enumerate(self.gold.documents)}
        notes, starts, ends = np.array([(places[t.document], t.start, t.end) for t in tasks]).T
        firsts, lasts = self.gold.tokens.covering(notes, starts, ends)
        words = self.gold.tokens.count_words(firsts, lasts)
        return np.array([len(tasks), words.sum(), (lasts - firsts).sum(), (ends - starts).sum()])

    def _step(
        self,
        model: str,
        strategy: str,
        step: int,
        pipeline: Pipeline,
        spent: Ints,
        pool: Ints,
        seconds: float,
    ) -> Step:
        found, layer = [source.evaluate(pipeline) for source in self.tests], self._layer
        tests = tuple(learned_scores(one, self.experiment) for one in found)
        counts = (total(c for n in e.notes for c in getattr(n, layer).values()) for e in found)
        scores: dict[str, Any] = score_columns(tests[0])
        share, _, tar, car = (spent / pool).tolist()
        return Step(
            model=model,
            strategy=strategy,
            seed=pipeline.recipe.seed,
            step=step,
            examples=int(spent[0]),
            share=share,
            words=int(spent[1]),
            tar=tar,
            car=car,
            seconds=seconds,
            layer=layer,
            counts=tuple(counts),
            unit=self.experiment.asked_by,
            tests=tests,
            **scores,
        )
