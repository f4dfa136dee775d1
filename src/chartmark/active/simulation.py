"""Replaying the annotation loop on a gold corpus, to compare models and strategies."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from chartmark.active.examples import Task, all_examples, unanswered
from chartmark.active.experiment import Experiment
from chartmark.active.learner import Learner
from chartmark.active.oracle import Oracle
from chartmark.active.steps import PASSIVE, Step
from chartmark.core import ChartmarkError, Document, Schema
from chartmark.metrics import evaluate
from chartmark.models import Pipeline, teaches
from chartmark.text import Corpus, covering_distance, relation_distances
from chartmark.text.compiled import Bools, Ints


class Simulation:
    """One experiment on one corpus. Test notes are only ever scored."""

    def __init__(
        self,
        train: Sequence[Document],
        test: Sequence[Document],
        schema: Schema,
        experiment: Experiment,
    ) -> None:
        self.experiment, self.schema, self.test = experiment, schema, test
        self.given = experiment.task == "relations"
        if not (schema.entities if experiment.task == "entities" else schema.relations):
            lacking = "entities" if experiment.task == "entities" else "relations"
            raise ChartmarkError(f"The training notes have no {lacking} to learn.")
        paired = experiment.asked_by == "pair"
        gold = [
            d
            for d in train
            if teaches(d) and (schema.fully_reviewed(d) or (paired and d.judgements))
        ]
        if not gold:
            raise ChartmarkError("No training note is fully annotated, so none can answer.")
        if not any(d.annotated for d in test):
            raise ChartmarkError("No test note is annotated, so there is nothing to score against.")
        self.gold = Corpus(gold, experiment.language)
        self._inputs = Corpus(test if self.given else (d.bare() for d in test), experiment.language)
        self._distance = covering_distance(relation_distances(self.gold))

    @property
    def steps_per_run(self) -> int:
        return math.floor(self.experiment.until / self.experiment.step + 1e-9)

    @property
    def total_steps(self) -> int:
        runs = len(set(self.experiment.strategies)) * self.experiment.seeds
        return len(set(self.experiment.models)) * (1 + runs * self.steps_per_run)

    def run(self) -> Iterator[Step]:
        experiment = self.experiment
        for model in dict.fromkeys(experiment.models):
            yield self.passive(model)
            for seed in range(experiment.seed, experiment.seed + experiment.seeds):
                for strategy in dict.fromkeys(experiment.strategies):
                    yield from self.active(model, strategy, seed)

    def passive(self, model: str) -> Step:
        pipeline = self._pipeline(model, self.experiment.seed)
        started = time.perf_counter()
        pipeline.fit(self.gold)
        seconds = time.perf_counter() - started
        pool = self._learner(pipeline)[2]
        return self._step(model, PASSIVE, 0, pipeline, pool, pool, seconds)

    def active(self, model: str, name: str, seed: int) -> Iterator[Step]:
        pipeline = self._pipeline(model, seed)
        learner, oracle, pool = self._learner(pipeline)
        spent, answerable = np.zeros(4, np.int64), self._answerable(pipeline)
        for step in range(1, self.steps_per_run + 1):
            count = max(1, round(step * self.experiment.step * pool[0]) - spent[0])
            # Every strategy starts from the same random examples, so that runs pair up by seed.
            strategy = self.experiment.strategy(model, name if step > 1 else "random")
            started = time.perf_counter()
            tasks = learner.query(strategy, count, answerable=answerable)
            seconds = time.perf_counter() - started
            if not tasks:
                return
            answers = oracle.answer(tasks)
            started = time.perf_counter()
            learner.teach(answers)
            learner.fit()
            seconds += time.perf_counter() - started
            spent += self._effort(tasks)
            yield self._step(model, name, step, pipeline, spent, pool, seconds)

    def _pipeline(self, model: str, seed: int) -> Pipeline:
        recipe = self.experiment.recipe(model)
        # The distance defines the pool, so it must not move as labels arrive.
        options = {"distance": self._distance, **recipe.relation_options}
        return Pipeline(self.schema, replace(recipe, seed=seed, relation_options=options))

    def _learner(self, pipeline: Pipeline) -> tuple[Learner, Oracle, Ints]:
        oracle = Oracle(self.gold.documents, self.given)
        learner = Learner(oracle.known.values(), pipeline, self.experiment.asked_by)
        examples = all_examples(learner.corpus, pipeline, learner.unit)
        tasks = examples.take(np.flatnonzero(self._answerable(pipeline))).tasks()
        if not tasks:
            raise ChartmarkError(f"The training notes hold no {learner.unit} to ask about.")
        return learner, oracle, self._effort(tasks)

    def _answerable(self, pipeline: Pipeline) -> Bools:
        """The examples that the gold notes settle. A pair that nobody judged has no answer."""
        examples = all_examples(self.gold, pipeline, self.experiment.asked_by)
        if examples.pairs is None:
            return np.ones(len(examples), np.bool_)
        return ~unanswered(examples, pipeline)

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
        scores = evaluate(self.test, pipeline.annotate(self._inputs, self.given))
        linked = self.experiment.task != "entities"
        main = scores.relations if linked else scores.entities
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
            precision=main.micro.precision,
            recall=main.micro.recall,
            f1=main.micro.f1,
            seconds=seconds,
            layer="relations" if linked else "entities",
            unit=self.experiment.asked_by,
            entity_f1=None if self.given else scores.entities.micro.f1,
            relation_f1=scores.relations.micro.f1 if linked else None,
            detection_f1=scores.relations.detection.f1 if linked else None,
            macro_f1=main.macro.f1,
        )
