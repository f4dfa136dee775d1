"""Relation accuracy on given entities, beside a linear SVM and the published random forest."""

from collections.abc import Iterator
from functools import partial

from benchmarks.corpora import CT_EBM, DDI, timed
from benchmarks.ours import Fast
from benchmarks.peers import Forest, LinearSvm
from chartmark.metrics import evaluate

HEADER = ("Corpus", "System", "F1", "Training, s", "Predicting, s", "Speed against the SVM")


def rows() -> Iterator[tuple[str, ...]]:
    for data in (DDI, CT_EBM):
        systems = {
            "linear SVM": LinearSvm(data.language),
            "`fast`": Fast(data.language, "relations"),
        }
        if data is DDI:
            systems["random forest"] = Forest(data.language)
        times = []
        for name, system in systems.items():
            _, training = timed(partial(system.fit, data.train))
            found, seconds = timed(partial(system.predict, data.test), 2)
            times.append(seconds)
            f1 = evaluate(data.test, found).relations.micro.f1
            speed = (f"{seconds:.2f}", f"{times[0] / seconds:.1f}x")
            yield data.name, name, f"{f1:.3f}", f"{training:.1f}", *speed
