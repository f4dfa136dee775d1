"""Joining the runs of the per-type setting, where each relation has its own pool and model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chartmark.active.steps import LayerScores, Step, score_columns
from chartmark.metrics import Counts, RelationScores
from chartmark.metrics.scores import score_labels


def combined(runs: Sequence[Sequence[Step]]) -> Iterator[Step]:
    """Work and time add up, and rates are weighted by the size of each pool.

    A relation whose pool ran out keeps its last model.
    """
    for place in range(max(map(len, runs))):
        parts = [run[min(place, len(run) - 1)] for run in runs]
        pools = [part.examples / part.share for part in parts]
        share, tar, car = np.average([(p.share, p.tar, p.car) for p in parts], 0, pools).tolist()
        tests = tuple(_pooled(parts, source) for source in range(len(parts[0].tests)))
        names = dict.fromkeys(key for part in parts for key in part.learned)
        scores: dict[str, Any] = score_columns(tests[0])
        yield replace(
            max(parts, key=lambda part: part.step),
            relation=None,
            examples=sum(part.examples for part in parts),
            words=sum(part.words for part in parts),
            seconds=sum(run[place].seconds for run in runs if place < len(run)),
            share=share,
            tar=tar,
            car=car,
            tests=tests,
            counts=(),
            learned={key: all(p.learned.get(key, True) for p in parts) for key in names},
            **scores,
        )


def _pooled(parts: Sequence[Step], source: int) -> LayerScores:
    counts: dict[str, Counts] = {str(p.relation): p.counts[source] for p in parts}
    found = score_labels([{label: own for label, own in counts.items() if any(own)}])
    # Each model only detects its own relation, so detection is the micro score.
    scores = RelationScores(found.micro, found.macro, found.weighted, found.labels, found.micro)
    return {"relations": scores}
