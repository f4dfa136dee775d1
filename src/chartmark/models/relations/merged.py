"""Several models that each answer for one relation label, or for one sentence distance."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from chartmark.core import Schema
from chartmark.core.progress import stage
from chartmark.core.settings import MAX_DISTANCE
from chartmark.models.relations.base import PairClassifier, sampler
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints

Make = Callable[[PairClasses], PairClassifier]

_FILE: Final = "threshold.json"


@dataclass(frozen=True)
class _Part:
    name: str
    classes: PairClasses
    model: PairClassifier
    columns: Ints
    """The places of its relations among all the classes."""
    distance: int | None = None


class Merged:
    """A part links a pair when its own threshold says so. Of two that do, the surer one wins."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts, self.threshold = parts, 0.5

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        related = []
        for part, rows, own in self._shares(pairs):
            # To a part, any other part's relation is none.
            none = np.delete(possible[rows], part.columns, axis=1).any(axis=1)
            with stage(part.name):
                part.model.fit(own, np.column_stack((none, possible[rows][:, part.columns])))
            related.append((~none).sum() + 1e-6)
        thresholds = [part.model.threshold for part in self._parts]
        self.threshold = float(np.average(thresholds, weights=related))

    def probabilities(self, pairs: Pairs) -> Floats:
        found = (
            (part, rows, part.model.probabilities(own)) for part, rows, own in self._shares(pairs)
        )
        return self._joined(pairs, found)

    def samples(self, pairs: Pairs, count: int) -> Floats:
        drawn = [
            [(part, rows, found) for found in sampler(part.model).samples(own, count)]
            for part, rows, own in self._shares(pairs)
        ]
        return np.stack([self._joined(pairs, answers) for answers in zip(*drawn, strict=True)])

    def _joined(self, pairs: Pairs, answers: Iterable[tuple[_Part, Ints, Floats]]) -> Floats:
        out = np.zeros((len(pairs), len(pairs.classes)), np.float32)
        for part, rows, found in answers:
            out[np.ix_(rows, part.columns)] = _moved(
                found[:, 1:], part.model.threshold, self.threshold
            )
        # Where the parts together claim more than everything, the runners-up give way.
        top = out.max(axis=1, keepdims=True)
        rest = out.sum(axis=1, keepdims=True) - top
        others = np.arange(out.shape[1]) != out.argmax(axis=1)[:, None]
        np.multiply(out, np.minimum(1, (1 - top) / np.maximum(rest, 1e-9)), out=out, where=others)
        out[:, 0] = np.maximum(0, 1 - out.sum(axis=1))
        return out

    def _shares(self, pairs: Pairs) -> Iterator[tuple[_Part, Ints, Pairs]]:
        allowed = pairs.allowed
        for part in self._parts:
            own = allowed[:, part.columns].any(axis=1)
            if part.distance is not None:
                own = own & (pairs.distances == part.distance)
            rows = np.flatnonzero(own)
            yield part, rows, replace(pairs.take(rows), classes=part.classes)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.threshold), encoding="utf-8")
        for number, part in enumerate(self._parts):
            (folder / str(number)).mkdir()
            part.model.save(folder / str(number))

    def load(self, folder: Path) -> None:
        self.threshold = json.loads((folder / _FILE).read_bytes())
        for number, part in enumerate(self._parts):
            part.model.load(folder / str(number))


def per_type(classes: PairClasses, make: Make) -> Merged:
    parts = []
    for relation in classes.schema.relations:
        own = PairClasses(Schema(classes.schema.entities, (relation,)))
        columns = np.flatnonzero([label == relation.name for label in classes.labels])
        parts.append(_Part(relation.name, own, make(own), columns))
    return Merged(parts)


def per_distance(classes: PairClasses, make: Make) -> Merged:
    columns = np.arange(1, len(classes))
    return Merged(
        [
            _Part(f"distance {distance}", classes, make(classes), columns, distance)
            for distance in range(MAX_DISTANCE + 1)
        ]
    )


def _moved(chances: Floats, old: float, new: float) -> Floats:
    """The probabilities with their odds scaled, so that `old` becomes `new`."""
    raised = chances * (new * (1 - old))
    return np.asarray(raised / (raised + (1 - chances) * (old * (1 - new))), np.float32)
