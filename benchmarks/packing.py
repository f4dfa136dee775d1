"""Pairs a second through each input of the `transformer`, with the same encoder."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.corpora import DDI, timed
from benchmarks.ours import MINI, named
from chartmark import infer_schema
from chartmark.models import RELATION_MODELS
from chartmark.text import Corpus, PairClasses, candidates, possible_classes

HEADER = ("Options", "Training", "Against `masked`", "Predicting", "Against `masked`")

# One pass a pair costs the same for a random sample of the pairs as for all of them.
RUNS = (
    ({"input": "masked"}, 500),
    ({"input": "markers"}, 250),
    ({"packing": "partners", "linear": False, "mentions": "shown"}, None),
    ({"linear": False, "mentions": "shown"}, None),
    ({}, None),
)


def rows() -> Iterator[tuple[str, ...]]:
    classes, kind = PairClasses(infer_schema(DDI.train)), RELATION_MODELS["transformer"]
    base = None
    for options, sample in (({}, 20), *RUNS):
        pairs = candidates(Corpus(DDI.train[::4]), classes, 0)
        possible = possible_classes(pairs)[0]
        chosen = np.sort(np.random.default_rng(0).permutation(len(pairs))[:sample])
        model = kind(classes, kind.Options(encoder=MINI, epochs=1, holdout=0, **options), 0)
        _, training = timed(partial(model.fit, pairs.take(chosen), possible[chosen]))
        if sample == 20:
            continue  # That run only loads the libraries.
        _, predicting = timed(partial(model.probabilities, pairs.take(chosen)))
        speeds = len(chosen) / np.array([training, predicting])
        base = speeds if base is None else base
        cells = [(f"{x:,.0f}", f"{x / y:.1f}x") for x, y in zip(speeds, base, strict=True)]
        yield named(options), *cells[0], *cells[1]
