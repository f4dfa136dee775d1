"""Replaying the annotation loop on a gold corpus, to compare models and strategies."""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chartmark.active.checkpoints import STOP_WORDS, Trail, label_name
from chartmark.active.examples import Task, all_examples, unanswered
from chartmark.active.experiment import Experiment
from chartmark.active.journal import Entry
from chartmark.active.learner import Learner
from chartmark.active.oracle import Oracle
from chartmark.active.rounds import corrections_to, label_counts, wanted_from
from chartmark.active.steps import (
    PASSIVE,
    Layer,
    LayerScores,
    Round,
    Step,
    main_layer,
    score_columns,
)
from chartmark.active.stopping import levelled_off, outlook
from chartmark.core import ChartmarkError, Document, LossReport, Schema
from chartmark.metrics import Evaluation, Scores, evaluate
from chartmark.metrics.scores import total
from chartmark.models import Pipeline, teaches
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
        self.given = experiment.task == "relations"
        if not (schema.entities if experiment.task == "entities" else schema.relations):
            lacking = "entities" if experiment.task == "entities" else "relations"
            raise ChartmarkError(f"The training notes have no {lacking} to learn.")
        paired = experiment.asked_by == "pair"
        # A synthetic note would give away the labels of a note that has not been asked about yet.
        pool = [d for d in self._real(train) if teaches(d)]
        gold = [d for d in pool if schema.fully_reviewed(d) or (paired and d.judgements)]
        self.loss.add(
            "note left out of the pool: only part of it is confirmed", len(pool) - len(gold)
        )
        if not gold:
            raise ChartmarkError("No training note is fully annotated, so none can answer.")
        self.tests = [self._real(notes) for notes in (test, *further)]
        if not any(d.annotated for d in self.tests[0]):
            raise ChartmarkError("No test note is annotated, so there is nothing to score against.")
        for number, notes in enumerate(self.tests[1:], 2):
            if not self._scorable(notes):
                raise ChartmarkError(
                    f"Test source {number} has nothing to score against: no confirmed note in it "
                    f"has any of the labels to learn ({', '.join(self._labels)})."
                )
        checked = [d for d in self._real(validation) if d.reviewed or d.judgements]
        self.validation = checked if self._scorable(checked) else []
        self._use(Corpus(gold, experiment.language))
        self._inputs = [self._input(notes) for notes in self.tests]
        self._validation_input = self._input(self.validation) if self.validation else None
        for model in experiment.models:
            self.loss.counts.update(self.pipeline(model, 0).omissions)

    def _use(self, gold: Corpus) -> None:
        self.gold, self._distance = gold, covering_distance(relation_distances(gold))
        # Every run starts from this, and shares the features that are cached on it.
        self._blank = gold.with_documents(Oracle(gold.documents, self.given).known.values())
        self._stop_set: Corpus | None = None

    def _real(self, notes: Sequence[Document]) -> list[Document]:
        real = [note for note in notes if not note.synthetic]
        self.loss.add("synthetic note left out: only real notes are used", len(notes) - len(real))
        return real

    @property
    def _labels(self) -> Sequence[str]:
        linked = self.experiment.task != "entities"
        return self.schema.relation_labels if linked else self.schema.entity_labels

    def _scorable(self, notes: Sequence[Document]) -> bool:
        linked, labels = self.experiment.task != "entities", set(self._labels)
        checked = (note for note in notes if note.reviewed or note.judgements)
        return any(
            a.label in labels for d in checked for a in (d.relations if linked else d.entities)
        )

    def _input(self, notes: Sequence[Document]) -> Corpus:
        return Corpus(notes if self.given else (d.bare() for d in notes), self.experiment.language)

    @property
    def steps_per_run(self) -> int:
        return math.floor(self.experiment.until / self.experiment.step + 1e-9)

    def only(self, relation: str) -> "Simulation":
        """The same experiment with one relation label, on the pairs that allow it."""
        others = [label for label in self.schema.relation_labels if label != relation]
        own, schema = copy.copy(self), self.schema.without((), others, ())
        own.schema, own.tests = schema, [list(map(schema.restrict, notes)) for notes in self.tests]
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
        rounds = ((entry.step.round, entry.step.layer) for entry in earlier)
        f1s = [done.scores[layer].micro.f1 for done, layer in rounds if done]
        for entry in earlier:
            learner.teach(oracle.answer(tasks := oracle.tasks(entry.picks)))
            learner.rng.bit_generator.state = entry.luck or {}
            spent += self._effort(tasks)
        if earlier:
            learner.fit()
        trail, learned = trail or Trail(), earlier[-1].step.learned if earlier else {}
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
            answers, effort = oracle.answer(tasks), self._effort(tasks)
            wanted = wanted_from(answers, pipeline) if learner.unit == "note" else []
            corrections = corrections_to(wanted, pipeline, fitted=step > 1)
            started = time.perf_counter()
            learner.teach(answers)
            learner.fit()
            training = time.perf_counter() - started
            spent += effort
            done = self._step(model, name, step, pipeline, spent, pool, seconds + training)
            due = trail.due(done.words) and done.words > 0
            validated = self._validated(pipeline) if due or wanted else None
            if due:
                learned = self._learned(trail, pipeline, oracle, done.words, pool, validated)
            done = replace(done, learned=learned)
            if wanted:
                words, scores = (
                    int(effort[1]),
                    self._scores(validated) if validated else done.tests[0],
                )
                unaided = corrections_to(wanted, pipeline, fitted=False)
                f1s.append(scores[done.layer].micro.f1)
                level = levelled_off(f1s, self.experiment.min_gain)
                record = Round(
                    notes=len(wanted),
                    words=words,
                    counts=label_counts(wanted, pipeline),
                    corrections=corrections,
                    expert_seconds=self.experiment.expert_seconds(words, sum(corrections)),
                    unaided_seconds=self.experiment.expert_seconds(words, sum(unaided)),
                    training_seconds=training,
                    scored_on="validation" if self.validation else "test",
                    scores=scores,
                    levelled_off=level if self.validation else None,
                )
                done = replace(done, round=record)
            picks = [(t.document, t.start, t.end, t.keys) for t in tasks]
            yield Entry(done, picks, dict(learner.rng.bit_generator.state), trail)

    def _learned(
        self,
        trail: Trail,
        pipeline: Pipeline,
        oracle: Oracle,
        words: int,
        pool: Ints,
        validated: Evaluation | None,
    ) -> dict[str, bool]:
        """What the workbench's rule to stop would say now. It sees no test note."""
        if self._stop_set is None:
            notes = self.gold.documents
            drawn = [notes[n] for n in np.random.default_rng(0).permutation(len(notes))]
            sizes = np.cumsum([len(note.text.split()) for note in drawn])
            self._stop_set = self._input(drawn[: np.searchsorted(sizes, STOP_WORDS) + 1])
        predicted = pipeline.annotate(self._stop_set, self.given)
        trail.add(words, predicted, [oracle.known[note.id] for note in predicted], validated)
        counts = label_counts(list(oracle.known.values()), pipeline).items()
        examples = {str(layer): own for layer, own in counts if getattr(pipeline, layer)}
        found = outlook(trail.points, examples, int(pool[1]), self.experiment.min_gain)
        return {label_name(s.layer, s.label): s.state == "learned" for s in found.signals}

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

    def _evaluate(self, pipeline: Pipeline, gold: Sequence[Document], inputs: Corpus) -> Evaluation:
        return evaluate(gold, pipeline.annotate(inputs, self.given))

    def _scores(self, found: Evaluation) -> LayerScores:
        scores: dict[Layer, Scores] = {} if self.given else {"entities": found.entities}
        if self.experiment.task != "entities":
            scores["relations"] = found.relations
        return scores

    def _validated(self, pipeline: Pipeline) -> Evaluation | None:
        if (inputs := self._validation_input) is None:
            return None
        return self._evaluate(pipeline, self.validation, inputs)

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
        sources = zip(self.tests, self._inputs, strict=True)
        found = [self._evaluate(pipeline, gold, inputs) for gold, inputs in sources]
        tests = tuple(map(self._scores, found))
        layer = main_layer(tests[0])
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
