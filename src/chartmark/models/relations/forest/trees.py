"""A grown forest as plain arrays, which are saved without a pickle and applied in one loop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Floats, Ints, compiled


class Trees(NamedTuple):
    """The nodes of every tree. A split's left child follows it."""

    roots: Ints
    columns: NDArray[np.int32]
    """The feature that a split tests. Negative in a leaf."""
    cuts: Floats
    rights: NDArray[np.int32]
    """A split's right child, or a leaf's row in `answers`."""
    answers: Floats
    """(leaves, classes)"""


def flattened(forest: Any, classes: int) -> Trees:
    """From scikit-learn's, which numbers its nodes depth first."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = np.array([tree.node_count for tree in trees], np.int64)
    roots = np.cumsum(sizes) - sizes
    columns, cuts, rights, values = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "children_right", "value")
    )
    leaf = columns < 0
    answers = np.zeros((leaf.sum(), classes), np.float32)
    answers[:, forest.classes_] = values[leaf, 0]
    rights = np.where(leaf, np.cumsum(leaf) - 1, rights + np.repeat(roots, sizes))
    return Trees(
        roots, columns.astype(np.int32), cuts.astype(np.float32), rights.astype(np.int32), answers
    )


@compiled
def votes(trees: Trees, features: Floats, groups: int) -> Floats:
    """(groups, rows, classes): the summed answers of the trees, dealt out among the groups."""
    roots, columns, cuts, rights, answers = trees
    found = np.zeros((groups, len(features), answers.shape[1]), np.float32)
    for low in range(0, len(features), 2048):
        for turn in range(max(groups, len(roots))):
            root, sums = roots[turn % len(roots)], found[turn % groups]
            for row in range(low, min(low + 2048, len(features))):
                node = root
                while columns[node] >= 0:
                    node = node + 1 if features[row, columns[node]] <= cuts[node] else rights[node]
                for answer in range(answers.shape[1]):
                    sums[row, answer] += answers[rights[node], answer]
    return found
