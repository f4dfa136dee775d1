"""Applying a trained layer to sentences."""

import numpy as np
from numpy.typing import NDArray

from chartmark.models.entities.fast.rows import FeatureRows
from chartmark.models.entities.tagging.lattice import (
    FLOOR,
    add_spans,
    exponentiate,
    new_lattice,
    sum_paths,
)
from chartmark.text.compiled import Doubles, Floats, Ints, compiled


@compiled
def likely_spans(
    rows: FeatureRows,
    starts: Ints,
    ends: Ints,
    weights: NDArray[np.int8],
    scales: Floats,
    steps: Doubles,
) -> Doubles:
    """Rows of first token, last token, label and probability, a column for each likely span."""
    context, types, spelling_bounds, spelling = rows
    width, longest = weights.shape[1], (ends - starts).max()
    lattice, potentials = new_lattice(longest, width // 4), np.empty((longest, width + 1))
    scores = np.empty(width, np.float32)
    # A word's spelling is scored once, however often it occurs.
    spelt = np.zeros((len(spelling_bounds) - 1, width), np.float32)
    ready = np.zeros(len(spelt), np.bool_)
    found, token = [0.0][:0], 0
    for sentence in range(len(starts)):
        length = ends[sentence] - starts[sentence]
        for t in range(length):
            kind = types[token]
            if not ready[kind]:
                ready[kind] = True
                for place in range(spelling_bounds[kind], spelling_bounds[kind + 1]):
                    row = spelling[place]
                    if row >= 0:
                        for tag in range(width):
                            spelt[kind, tag] += scales[row] * np.float32(weights[row, tag])
            for tag in range(width):
                scores[tag] = spelt[kind, tag]
            for place in range(context.shape[1]):
                row = context[token, place]
                if row >= 0:
                    scale = scales[row]
                    for tag in range(width):
                        scores[tag] += scale * np.float32(weights[row, tag])
            exponentiate(scores, potentials, t)
            token += 1
        sum_paths(potentials, length, steps, lattice)
        add_spans(potentials, length, lattice, float(starts[sentence]), FLOOR, found)
    return np.array(found).reshape(-1, 4).T
