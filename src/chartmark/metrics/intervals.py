"""A layer's scores with their intervals, weighted back to the notes that were sampled from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chartmark.metrics.bootstrap import Bootstrap, Numbers
from chartmark.metrics.scores import Counts, Score, Scores, average, score


def estimate(counts: Sequence[Counts], bootstrap: Bootstrap) -> Score:
    """The score of these counts, one for each unit."""
    table = np.array(counts, np.float64).reshape(-1, 3)
    return _score(table, bootstrap.replicates(table), bootstrap)


def estimate_labels(notes: Sequence[Mapping[str, Counts]], bootstrap: Bootstrap) -> Scores:
    places = {label: n for n, label in enumerate(sorted({x for note in notes for x in note}))}
    table = np.zeros((len(notes), len(places), 3))
    for row, note in enumerate(notes):
        for label, counts in note.items():
            table[row, places[label]] = counts
    drawn = bootstrap.replicates(table.reshape(len(notes), -1))
    drawn = drawn.reshape(len(drawn), len(places), 3)
    labels = {x: _score(table[:, n], drawn[:, n], bootstrap) for x, n in places.items()}
    micro = _score(table.sum(axis=1), drawn.sum(axis=1), bootstrap)
    hits, false_alarms, misses = np.moveaxis(drawn, 2, 0)

    def averaged(weights: Numbers, drawn_weights: Numbers) -> Score:
        mean = average(list(labels.values()), weights.tolist())
        if micro.interval is None:
            return mean
        precision, recall, f1 = (
            bootstrap.interval(
                (drawn_weights * hits / np.maximum(hits + wrong, 1e-12)).sum(axis=1)
                / drawn_weights.sum(axis=1),
                value,
            )
            for wrong, value in (
                (false_alarms, mean.precision),
                (misses, mean.recall),
                ((false_alarms + misses) / 2, mean.f1),
            )
        )
        return replace(mean, interval=f1, precision_interval=precision, recall_interval=recall)

    return Scores(
        micro=micro,
        macro=averaged(np.ones(len(places)), np.ones_like(hits)),
        weighted=averaged(bootstrap.weights @ (table[..., 0] + table[..., 2]), hits + misses),
        labels=labels,
    )


def _score(table: Numbers, drawn: Numbers, bootstrap: Bootstrap) -> Score:
    gold, predicted = table[:, 0] + table[:, 2], table[:, 0] + table[:, 1]
    found = score(Counts(*(bootstrap.weights @ table).tolist()))
    found = replace(found, support=int(gold.sum()))
    if not bootstrap.enough(gold):
        return found
    hits, false_alarms, misses = drawn.T
    # A miss can hide in any note, but a hit or a false alarm only where the model says something.
    said, hidden = bootstrap.step(predicted, predicted), bootstrap.step(gold)
    f1 = bootstrap.share(hits, (false_alarms + misses) / 2, (said, hidden / 2))
    precision = bootstrap.share(hits, false_alarms, (said, said))
    recall = bootstrap.share(hits, misses, (said, hidden))
    return replace(
        found,
        interval=bootstrap.interval(f1, found.f1),
        precision_interval=bootstrap.interval(precision, found.precision),
        recall_interval=bootstrap.interval(recall, found.recall),
    )
