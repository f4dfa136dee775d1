"""Following the workbench's rule to stop through a simulated run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from chartmark.active.checkpoints import STOP_WORDS, Trail, label_name
from chartmark.active.stopping import outlook
from chartmark.core import Document
from chartmark.metrics import Evaluation
from chartmark.models import Pipeline
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.rounds import label_counts
from chartmark.simulation.scorer import StepScorer


def draw_stop_set(notes: Sequence[Document], experiment: Experiment) -> StepScorer:
    """The same training notes for every run."""
    drawn = [notes[n] for n in np.random.default_rng(0).permutation(len(notes))]
    sizes = np.cumsum([len(note.text.split()) for note in drawn])
    return StepScorer(drawn[: np.searchsorted(sizes, STOP_WORDS) + 1], experiment)


@dataclass
class StopWatch:
    """It sees no test note."""

    stop_set: StepScorer
    pool_words: int
    trail: Trail
    learned: Mapping[str, bool]
    """By `label_name`, as of the last checkpoint."""

    def due(self, words: int) -> bool:
        return words > 0 and self.trail.due(words)

    def look(
        self,
        pipeline: Pipeline,
        known: Mapping[str, Document],
        words: int,
        validated: Evaluation | None,
    ) -> None:
        """Add a checkpoint. `known` has what has been revealed of each training note."""
        experiment, predicted = self.stop_set.experiment, self.stop_set.predict(pipeline)
        self.trail.add(words, predicted, [known[note.id] for note in predicted], validated)
        counts = label_counts(list(known.values()), pipeline)
        examples = {str(layer): counts[layer] for layer in experiment.layers if layer in counts}
        found = outlook(self.trail.points, examples, self.pool_words, experiment.min_gain)
        self.learned = {label_name(s.layer, s.label): s.state == "learned" for s in found.signals}
