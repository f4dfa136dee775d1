"""Sets of spans, as rows of first token, last token, label and probability."""

from collections.abc import Sequence

import numpy as np

from chartmark.text.compiled import Bools, Doubles, Floats, Ints, compiled


def span_numbers(spans: Doubles) -> Ints:
    """A number that identifies each span, and sorts it by first token."""
    firsts, lasts, labels = spans[:3].astype(np.int64)
    lengths = lasts - firsts
    places = firsts * (lengths.max(initial=0) + 1) + lengths
    return np.asarray(places * (labels.max(initial=0) + 1) + labels)


def side_by_side(sets: Sequence[Doubles]) -> tuple[Doubles, Doubles]:
    """Every span of any set once, as three rows, and a row of each set's probabilities for them."""
    every = np.hstack([spans[:4] for spans in sets])
    _, examples, places = np.unique(span_numbers(every), return_index=True, return_inverse=True)
    table = np.zeros((len(sets), len(examples)))
    owners = np.repeat(np.arange(len(sets)), [spans.shape[1] for spans in sets])
    np.maximum.at(table, (owners, places), every[3])
    return every[:3, examples], table


def found_in(asked: Doubles, sets: Sequence[Doubles]) -> Floats:
    """(sets, asked): the probability that each set gives to each of some distinct spans."""
    numbered = np.vstack((asked[:3], 1.0 + np.arange(asked.shape[1])))
    table = side_by_side([numbered, *sets])[1]
    return np.asarray(table[1:, np.argsort(table[0])[-asked.shape[1] :]], np.float32)


@compiled
def choose(spans: Doubles, threshold: float) -> Bools:
    """Take the spans above the threshold, likeliest first, leaving any that overlaps one taken."""
    chosen = np.zeros(spans.shape[1], np.bool_)
    taken = np.zeros(int(spans[1].max()) if len(chosen) else 0, np.bool_)
    likely = np.flatnonzero(spans[3] >= threshold)
    for span in likely[np.argsort(-spans[3][likely], kind="mergesort")]:
        tokens = taken[int(spans[0, span]) : int(spans[1, span])]
        if not tokens.any():
            chosen[span], tokens[:] = True, True
    return chosen
