"""The record of a simulation: one row for each step of each run."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Final, Literal

PASSIVE: Final = "passive"
"""The strategy of a row whose model was trained on all of the data."""

Layer = Literal["entities", "relations"]
Unit = Literal["pair", "passage", "note"]


@dataclass(frozen=True, slots=True)
class Step:
    """A model's test scores after one step, and the labelling done up to then.

    `examples` counts labelled units and `words` the words read. `share`, `tar` and `car` are the
    fractions of the pool's examples, tokens and characters labelled. Precision, recall and `f1`
    are micro scores of `layer`. `seconds` is this step's selecting plus retraining.
    """

    model: str
    strategy: str
    seed: int
    step: int
    examples: int
    share: float
    words: int
    tar: float
    car: float
    precision: float
    recall: float
    f1: float
    seconds: float
    layer: Layer
    unit: Unit
    entity_f1: float | None = None
    relation_f1: float | None = None
    detection_f1: float | None = None
    macro_f1: float | None = None


def write_steps(steps: Iterable[Step], path: str | PathLike[str]) -> None:
    """Write a CSV file with a column for each field. A score that does not apply is left empty."""
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Step))
        for step in steps:
            writer.writerow(round(x, 6) if isinstance(x, float) else x for x in astuple(step))
