"""Every way to tag a short sentence, for checks by brute force."""

from itertools import pairwise

import numpy as np


def segmentations(first, length, labels):
    """Lists of (first, last, label); label -1 is one token outside."""
    if first == length:
        yield []
        return
    heads = [(first, last, a) for last in range(first + 1, length + 1) for a in range(labels)]
    for head in [(first, first + 1, -1), *heads]:
        for rest in segmentations(head[1], length, labels):
            yield [head, *rest]


def tags_of(path, n):
    for first, last, label in path:
        positions = [3] if last - first == 1 else [0, *[1] * (last - first - 2), 2]
        yield from ([4 * n] if label < 0 else [position * n + label for position in positions])


def weighed_paths(potentials, steps):
    """Each segmentation, with its (tokens, tags), its steps and its weight."""
    length, n = len(potentials), len(steps) - 1
    for path in segmentations(0, length, n):
        at = np.arange(length), list(tags_of(path, n))
        moves = list(pairwise([0, *(label + 1 for _, _, label in path)]))
        yield path, at, moves, potentials[at].prod() * np.prod([steps[move] for move in moves])
