"""The time of one active-learning step on DDI's pairs, beside refitting the peers."""

from collections.abc import Iterator
from functools import partial
from statistics import mean

from benchmarks.corpora import DDI, timed
from benchmarks.peers import Forest, LinearSvm
from chartmark import Experiment, infer_schema
from chartmark.simulation.replay import Simulation

HEADER = ("System", "What is timed", "Mean, s", "Against `fast`")


def rows() -> Iterator[tuple[str, ...]]:
    simulation = Simulation(DDI.train, DDI.test, infer_schema(DDI.train), Experiment("relations"))
    simulation.passive("fast")  # Loads the compiled code.
    ours = mean(step.seconds for step in simulation.active("fast", "auto", 0))
    yield "`fast` with `auto`", "selecting and retraining, 20 steps", f"{ours:.2f}", "1x"
    for name, peer in (("linear SVM", LinearSvm()), ("random forest, no search", Forest())):
        pairs, classes = peer.labelled_pairs(DDI.train)
        sizes = [round(share * len(pairs)) for share in (0.05, 0.15, 0.25, 0.35, 0.45)]
        theirs = mean(timed(partial(peer.fit_pairs, pairs[:n], classes[:n]))[1] for n in sizes)
        yield name, "retraining alone, 5 sizes", f"{theirs:.2f}", f"{theirs / ours:.1f}x"
