"""The loss and the answers of a CRF, for a batch of sentences laid end to end with no padding.

`scores` is (tokens, 4 x labels), against 0 for outside, and sentence `i` has the tokens
`bounds[i]` to `bounds[i + 1]`. A sequence that is no valid BIOES has no weight at all.
"""

import numpy as np

from chartmark.models.entities.tagging.lattice import (
    FLOOR,
    add_expectations,
    add_spans,
    exponentiate,
    new_lattice,
    rule_out,
    sum_paths,
)
from chartmark.models.entities.tagging.spans import side_by_side
from chartmark.text.compiled import Doubles, Floats, Ints, compiled


@compiled
def losses(
    scores: Floats, bounds: Ints, steps: Doubles, tags: Ints, states: Ints, odds: Doubles
) -> tuple[Doubles, Floats, Doubles]:
    """Each sentence's negative log-likelihood of all that its tags leave possible, and the
    gradient of their sum for the scores and for the logarithms of the steps.
    """
    longest, width = np.diff(bounds).max(), scores.shape[1]
    lattice, potentials = new_lattice(longest, width // 4), np.empty((longest, width + 1))
    found, gradient, taken = np.zeros(len(bounds) - 1), np.zeros_like(scores), np.zeros_like(steps)
    for sentence in range(len(found)):
        first, last = bounds[sentence], bounds[sentence + 1]
        length = last - first
        for sign in (1.0, -1.0):
            for t in range(length):
                exponentiate(scores[first + t], potentials, t)
            if sign < 0:
                rule_out(tags[first:last], states[first:last], odds, potentials)
            # The total weight of the paths is what `sum_paths` divides the potentials by.
            for t in range(length):
                found[sentence] += sign * np.log(potentials[t].sum())
            sum_paths(potentials, length, steps, lattice)
            for t in range(length):
                found[sentence] -= sign * np.log(potentials[t].sum())
            add_expectations(potentials, length, steps, lattice, sign, gradient[first:last], taken)
    return found, gradient, taken


@compiled
def marginal_spans(scores: Floats, bounds: Ints, steps: Doubles, starts: Ints) -> Doubles:
    """Rows of first token, last token, label and probability. `starts` places each sentence."""
    longest, width = np.diff(bounds).max(), scores.shape[1]
    lattice, potentials = new_lattice(longest, width // 4), np.empty((longest, width + 1))
    found = [0.0][:0]
    for sentence in range(len(starts)):
        length = bounds[sentence + 1] - bounds[sentence]
        for t in range(length):
            exponentiate(scores[bounds[sentence] + t], potentials, t)
        sum_paths(potentials, length, steps, lattice)
        add_spans(potentials, length, lattice, float(starts[sentence]), FLOOR, found)
    return np.array(found).reshape(-1, 4).T


def viterbi_spans(scores: Floats, bounds: Ints, steps: Doubles, starts: Ints) -> Doubles:
    """`marginal_spans`, with a fifth row that marks the spans of the likeliest sequence."""
    best = _best_paths(scores, bounds, np.log(steps), starts)
    spans, table = side_by_side([marginal_spans(scores, bounds, steps, starts), best])
    return np.vstack((spans, np.maximum(table[0], FLOOR), table[1]))


@compiled
def _best_paths(scores: Floats, bounds: Ints, steps: Doubles, starts: Ints) -> Doubles:
    n, found, never = len(steps) - 1, [0.0][:0], -1e300
    for sentence in range(len(starts)):
        own = scores[bounds[sentence] : bounds[sentence + 1]]
        # For what ends at each token with each label (0: outside), its start and the label before.
        firsts = np.zeros((len(own) + 1, n + 1), np.int64)
        before = np.zeros((len(own), n + 1), np.int64)
        closed, within = np.full(n + 1, never), np.full(n + 1, never)
        opening, opened, closed[0] = np.empty(n + 1), np.zeros(n + 1, np.int64), 0.0
        for t in range(len(own)):
            for b in range(n + 1):
                before[t, b] = np.argmax(closed + steps[:, b])
                opening[b] = closed[before[t, b]] + steps[before[t, b], b]
            closed[0], firsts[t + 1, 0] = opening[0], t
            for b in range(1, n + 1):
                begin, inside = opening[b] + own[t, b - 1], within[b] + own[t, n + b - 1]
                end, single = within[b] + own[t, 2 * n + b - 1], opening[b] + own[t, 3 * n + b - 1]
                closed[b], firsts[t + 1, b] = (end, opened[b]) if end > single else (single, t)
                within[b], opened[b] = (inside, opened[b]) if inside > begin else (begin, t)
        last, label, origin = len(own), int(np.argmax(closed)), float(starts[sentence])
        while last:
            first = firsts[last, label]
            if label:
                found.extend((origin + first, origin + last, label - 1.0, 1.0))
            last, label = first, before[first, label]
    return np.array(found).reshape(-1, 4).T
