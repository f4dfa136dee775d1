"""What the training and test notes hold: the count and mean length of each class's examples."""

from collections import defaultdict
from statistics import fmean
from typing import Final, NamedTuple

from chartmark.simulation.replay import Simulation
from chartmark.text import Corpus, candidates, possible_classes

NONE: Final = "(no relation)"


class ClassSize(NamedTuple):
    examples: int
    tokens: float
    """The mean length of an entity, or of the sentences that hold a pair."""


def composition(simulation: Simulation, suffix: str = "") -> dict[str, dict[str, ClassSize]]:
    """By class, and then by split. `suffix` tells one pool's unrelated pairs from another's."""
    experiment, found = simulation.experiment, defaultdict[str, dict[str, ClassSize]](dict)
    pipeline = simulation.pipeline(experiment.models[0], experiment.seed)
    test = Corpus(simulation.tests[0].gold, experiment.language)
    for split, corpus in (("Training", simulation.gold), ("Test", test)):
        mentions, lengths = corpus.mentions, defaultdict(list)
        labels, sizes = [e.label for e in mentions.entities], mentions.lasts - mentions.firsts
        if pipeline.relations:
            pairs = candidates(corpus, pipeline.classes, pipeline.distance)
            (possible, known), (firsts, lasts) = possible_classes(pairs), pairs.extents()
            names = [label or NONE + suffix for label in pipeline.classes.labels]
            labels = [names[answer] for answer in possible[known].argmax(axis=1)]
            sizes = (lasts - firsts)[known]
        for label, size in zip(labels, sizes.tolist(), strict=True):
            lengths[label].append(size)
        for label, own in lengths.items():
            found[label][split] = ClassSize(len(own), fmean(own))
    return dict(sorted(found.items()))
