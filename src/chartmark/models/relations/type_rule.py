"""The binary setting: a model says whether a pair is related, and its labels say how."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from chartmark.core import RelationType, Schema, UsageError
from chartmark.models.relations.base import PairClassifier, sampler
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats


class TypeRule:
    def __init__(self, classes: PairClasses, make: Callable[[PairClasses], PairClassifier]) -> None:
        self._plain = PairClasses(_unlabelled(classes))
        self._model = make(self._plain)

    @property
    def threshold(self) -> float:
        return self._model.threshold

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        plain = replace(pairs, classes=self._plain)
        answers = plain.allowed
        # A pair allows as many classes in either schema, and in the same order.
        answers[plain.allowed] = possible[pairs.allowed]
        self._model.fit(plain, answers)

    def probabilities(self, pairs: Pairs) -> Floats:
        return self._labelled(pairs, self._model.probabilities)

    def samples(self, pairs: Pairs, count: int) -> Floats:
        return self._labelled(pairs, lambda plain: sampler(self._model).samples(plain, count))

    def _labelled(self, pairs: Pairs, ask: Callable[[Pairs], Floats]) -> Floats:
        plain, allowed = replace(pairs, classes=self._plain), pairs.allowed
        found = ask(plain)
        out = np.zeros((*found.shape[:-2], *allowed.shape), np.float32)
        out[..., allowed] = found[..., plain.allowed]
        return out

    def save(self, folder: Path) -> None:
        self._model.save(folder)

    def load(self, folder: Path) -> None:
        self._model.load(folder)


def _unlabelled(classes: PairClasses) -> Schema:
    """One relation in place of all. Where either entity may be the head, it has a direction."""
    labels = classes.schema.entity_labels
    arguments: dict[int, list[tuple[str, str]]] = {0: [], 1: [], 2: []}
    for a, b in combinations_with_replacement(range(len(labels)), 2):
        answers = np.flatnonzero(classes.allowed[a, b])[1:].tolist()
        if len(names := sorted({classes.labels[answer] for answer in answers})) > 1:
            raise UsageError(
                f"labelling=binary takes a relation's label from its entities, but {labels[a]} "
                f"and {labels[b]} may have any of {', '.join(names)}. "
                "Use labelling=multi-class or labelling=per-type."
            )
        arguments[len(answers)] += [(labels[a], labels[b]), (labels[b], labels[a])]
    relations = (
        RelationType(name, tuple(arguments[count]), symmetric=count == 1)
        for count, name in ((1, "related"), (2, "directed"))
        if arguments[count]
    )
    return Schema(classes.schema.entities, tuple(relations))
