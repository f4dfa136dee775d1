"""Choosing a model's options by cross-validation on its training notes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product
from typing import Any, Final

import numpy as np

from chartmark.core import ChartmarkError, Document, Progress, UsageError, silent
from chartmark.core.options import Grid, Settings, route
from chartmark.metrics import evaluate
from chartmark.models.pipeline import Pipeline
from chartmark.models.recipe import OPTION_FIELDS, Recipe, option_keys, option_kinds
from chartmark.text import Corpus
from chartmark.text.compiled import Bools, Ints

MOST_TRIALS: Final = 1000

Augmenter = Callable[[Sequence[Document]], Sequence[Document]]
"""Makes synthetic text from the training notes among some notes."""
_Fold = tuple[list[Document], list[Document]]
"""The notes to learn from, and those to score."""


@dataclass(frozen=True)
class Search:
    """The values to try for each option. Without a grid, each model's own is used."""

    grid: Grid = field(default_factory=dict)
    folds: int = 5

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise UsageError("--folds must be at least 2.")
        for key, values in self.grid.items():
            if isinstance(values, str) or not len(values):
                raise UsageError(f"Give a list of values to try for {key!r}.")
        if np.prod([float(len(values)) for values in self.grid.values()]) > MOST_TRIALS:
            raise UsageError(f"The grid has over {MOST_TRIALS:,} combinations. Try fewer values.")


@dataclass(frozen=True, slots=True)
class Trial:
    """One choice of options, and its strict micro-F1 over the folds' held-out notes together."""

    layer: str
    options: Settings
    f1: float
    chosen: bool = False


def cross_validate(
    notes: Sequence[Document],
    recipe: Recipe,
    search: Search,
    make: Callable[[Recipe], Pipeline],
    progress: Progress = silent,
    augment: Augmenter | None = None,
) -> tuple[Recipe, list[Trial]]:
    """The recipe with the best options, and every trial. Each layer is searched by itself, and
    relations and attributes are scored on the annotated entities. Synthetic text is never scored,
    and `augment` makes each fold its own.
    """
    plans = {layer: _choices(grid) for layer, grid in _grids(recipe, search.grid) if grid}
    if not plans:
        raise UsageError("There is nothing to search. Name values, as in --grid epochs=4,8")
    for layer, choices in plans.items():
        for options in choices:
            make(_alone(recipe, layer, options))  # A bad value is refused before hours are spent.
    places, trials = folds_of(notes, search.folds, recipe.seed), []
    augment = augment if "entities" in plans else None
    folds = [_fold(notes, places == place, augment) for place in range(search.folds)]
    for layer, choices in plans.items():
        scores = []
        for number, options in enumerate(choices, 1):
            pipeline = make(_alone(recipe, layer, options))
            task = f"Searching {layer}: choice {number} of {len(choices)}"
            predicted = _out_of_fold(pipeline, folds, task, progress)
            scores.append(getattr(evaluate(notes, predicted), layer).micro.f1)
        best = int(np.argmax(scores))
        trials += [Trial(layer, choices[n], f1, n == best) for n, f1 in enumerate(scores)]
        recipe = _with(recipe, layer, choices[best])
    return recipe, trials


def _fold(notes: Sequence[Document], own: Bools, augment: Augmenter | None) -> _Fold:
    taught = list(compress(notes, ~own))
    held = [note for note in compress(notes, own) if not note.synthetic]
    if augment:
        taught += augment([*taught, *(replace(note, split="validation") for note in held)])
    return taught, held


def _out_of_fold(
    pipeline: Pipeline, folds: Sequence[_Fold], task: str, progress: Progress
) -> Iterator[Document]:
    for fold, (taught, held) in enumerate(folds):

        def report(_: str, done: int, total: int | None, fold: int = fold) -> None:
            progress(f"{task}, fold {fold + 1} of {len(folds)}", done, total)

        pipeline.fit(Corpus(taught, pipeline.recipe.language), report)
        yield from pipeline.pipe(held, given_entities=pipeline.entities is None)


def _grids(recipe: Recipe, given: Grid) -> Iterator[tuple[str, dict[str, Any]]]:
    names = (recipe.entities, recipe.relations, recipe.attributes)
    routed = route(given, option_keys(*names))
    for layer, kind in option_kinds(*names).items():
        fixed = getattr(recipe, OPTION_FIELDS[layer])
        if both := set(fixed) & set(routed[layer]):
            raise UsageError(f"The option {min(both)!r} is in both --set and --grid.")
        usual = {key: values for key, values in kind.GRID.items() if key not in fixed}
        yield layer, routed[layer] if given else usual


def _choices(grid: Grid) -> list[Settings]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _with(recipe: Recipe, layer: str, options: Settings) -> Recipe:
    key = OPTION_FIELDS[layer]
    changes: dict[str, Any] = {key: {**getattr(recipe, key), **options}}
    return replace(recipe, **changes)


def _alone(recipe: Recipe, layer: str, options: Settings) -> Recipe:
    others: dict[str, Any] = {other: None for other in OPTION_FIELDS if other != layer}
    return replace(_with(recipe, layer, options), **others)


def folds_of(notes: Sequence[Document], count: int, seed: int) -> Ints:
    """A fold for each note. One patient's notes resemble each other, so they share a fold.

    Synthetic text lies with its origin or its patient, and in no fold (-1) if neither is here.
    """
    real = {note.id: note.patient or n for n, note in enumerate(notes) if not note.synthetic}
    owners = dict.fromkeys(real.values())
    if len(owners) < count:
        raise ChartmarkError(
            f"{count} folds need as many annotated notes, each of another patient, "
            f"and there are {len(owners)}. Lower --folds, or leave out --search."
        )
    drawn = np.random.default_rng(seed).permutation(len(owners)) % count
    folds: dict[object, int] = dict(zip(owners, drawn.tolist(), strict=True))
    return np.array([folds.get(real.get(n.synthetic or n.id, n.patient), -1) for n in notes])
