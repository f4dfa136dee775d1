"""Scoring a simulation's models on the notes that they never learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from chartmark.core import Document, Schema
from chartmark.metrics import Evaluation, evaluate
from chartmark.models import Pipeline
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.steps import LayerScores
from chartmark.text import Corpus


@dataclass(frozen=True)
class StepScorer:
    """One set of gold notes. What the models are shown is kept, with the features cached on it."""

    gold: Sequence[Document]
    experiment: Experiment

    @cached_property
    def _shown(self) -> Corpus:
        notes = self.gold if self.experiment.given else (note.bare() for note in self.gold)
        return Corpus(notes, self.experiment.language)

    def predict(self, pipeline: Pipeline) -> list[Document]:
        return pipeline.annotate(self._shown, self.experiment.given)

    def evaluate(self, pipeline: Pipeline) -> Evaluation:
        return evaluate(self.gold, self.predict(pipeline))

    def restricted(self, schema: Schema) -> "StepScorer":
        return StepScorer([schema.restrict(note) for note in self.gold], self.experiment)


def learned_scores(found: Evaluation, experiment: Experiment) -> LayerScores:
    return {layer: getattr(found, layer) for layer in experiment.layers}
