"""Fitting, applying and storing the `forest` relation model, as plain arrays with no pickle."""

import warnings
from pathlib import Path
from typing import Any, ClassVar, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chartmark.core.options import Grid
from chartmark.models.relations.base import ParserOptions, RelationOptions, telling
from chartmark.models.relations.forest.features import commonest, featurise
from chartmark.runtime.process import own_cores
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints, compiled
from chartmark.text.parsing import parse

_FILE: Final = "forest.npz"
_DRAWS, _FOLDS = 10, 5
_SEARCHED: Final = {
    "bootstrap": [True, False],
    "max_depth": [2, 5, 10, 20, 30, 40, 50],
    "max_features": ["sqrt", "log2", None],
    "min_samples_leaf": [2, 3, 4],
    "min_samples_split": [2, 5, 10],
}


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


class ForestOptions(ParserOptions):
    GRID: ClassVar[Grid] = {"depth": (10, 30), "leaf": (1, 2, 4)}
    UNPARSED: ClassVar[str] = "lemmas, for which it counts words as they are written"

    trees: int = Field(100, ge=1, le=5000, description="Trees to grow.")
    depth: int | None = Field(None, ge=1, description="Most splits above a leaf. Default: any.")
    leaf: int = Field(2, ge=1, description="Fewest pairs in a leaf.")
    search: bool = Field(
        False, description="Choose the trees' settings anew in each fit, which takes 51 forests."
    )


class ForestRelations:
    Options: ClassVar[type[RelationOptions]] = ForestOptions

    def __init__(self, classes: PairClasses, options: ForestOptions, seed: int) -> None:
        self.classes, self.options, self.seed = classes, options, seed
        self.threshold = 0.5 if len(classes) == 2 else 0.4
        self._bag: Ints = np.zeros(0, np.int64)
        self._trees: Trees | None = None

    def fit(self, pairs: Pairs, possible: Bools) -> None:
        pairs, possible = telling(pairs, possible)
        settled = np.flatnonzero(possible.sum(axis=1) == 1)
        pairs, answers = pairs.take(settled), possible[settled].argmax(axis=1)
        self._bag, self._trees = commonest(pairs, self._lemmas(pairs)), None
        if len(pairs):
            forest = self._grow(self.features(pairs), answers, pairs.documents)
            self._trees = flattened(forest, len(self.classes))

    def _grow(self, features: Floats, answers: Ints, notes: Ints) -> Any:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import GroupKFold, RandomizedSearchCV

        options, seed = self.options, self.seed % 2**32
        forest = RandomForestClassifier(
            options.trees,
            max_depth=options.depth,
            min_samples_leaf=options.leaf,
            class_weight="balanced",
            random_state=seed,
            n_jobs=own_cores(),
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of rare classes.
            if not options.search or len(np.unique(notes)) < _FOLDS:
                return forest.fit(features, answers)
            folds = GroupKFold(_FOLDS)
            search = RandomizedSearchCV(
                forest, _SEARCHED, n_iter=_DRAWS, scoring="f1_macro", cv=folds, random_state=seed
            )
            return search.fit(features, answers, groups=notes).best_estimator_

    def _lemmas(self, pairs: Pairs) -> Ints:
        parser = self.options.parser
        return parse(pairs.corpus, parser).lemmas if parser else pairs.corpus.tokens.words

    def features(self, pairs: Pairs) -> Floats:
        return featurise(pairs, self._lemmas(pairs), self._bag)

    def probabilities(self, pairs: Pairs) -> Floats:
        return np.asarray(self.samples(pairs, 1)[0])

    def samples(self, pairs: Pairs, count: int) -> Floats:
        """(count, pairs, classes): the answers of as many groups of trees."""
        found = np.zeros((count, len(pairs), len(self.classes)), np.float32)
        if self._trees and len(pairs):
            found = votes(self._trees, self.features(pairs), count)
            found *= pairs.allowed
        found[:, :, 0] += 1e-6
        return np.asarray(found / found.sum(axis=2, keepdims=True))

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, bag=self._bag, **(self._trees._asdict() if self._trees else {}))

    def load(self, folder: Path) -> None:
        with np.load(folder / _FILE) as arrays:
            self._bag = arrays["bag"]
            self._trees = Trees(*map(arrays.get, Trees._fields)) if "roots" in arrays else None
