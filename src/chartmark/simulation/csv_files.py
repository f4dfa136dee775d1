"""A simulation's steps and rounds as CSV files."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Final

from chartmark.active.checkpoints import label_of
from chartmark.simulation.steps import Layer, Round, Step, score_columns

_PREFIXES: Final[Mapping[Layer, str]] = {"entities": "entity", "relations": "relation"}


def write_steps(steps: Iterable[Step], path: str | PathLike[str]) -> None:
    """Write a CSV file with a column for each figure. A score that does not apply is left empty.

    The scores on later test sources follow, as `test2_f1` and so on, then each label's F1.
    """
    hidden = ("relation", "counts", "tests", "round", "learned")
    names = [column.name for column in fields(Step) if column.name not in hidden]
    rows = [
        {name: getattr(step, name) for name in names}
        | {"stop": step.stop}
        | {
            f"test{number}_{name}": value
            for number, scores in enumerate(step.tests[1:], 2)
            for name, value in score_columns(scores).items()
        }
        # A label never begins a cell, so no spreadsheet takes one for a formula.
        | {f"f1:{x}": s.f1 for t in step.tests[:1] for x, s in t[step.layer].labels.items()}
        | {f"learned:{key}": x for key, x in step.learned.items() if label_of(key)}
        | ({"pool": f"relation {step.relation}"} if step.relation else {})
        for step in steps
    ]
    _write_rows(rows, path)


def write_rounds(steps: Iterable[Step], path: str | PathLike[str]) -> None:
    """Write a CSV file with a row for each step that is a round."""
    _write_rows([_round_row(step, step.round) for step in steps if step.round], path)


def _round_row(step: Step, done: Round) -> dict[str, object]:
    row: dict[str, object] = {
        "model": step.model,
        "strategy": step.strategy,
        "seed": step.seed,
        "round": step.step,
        "notes": done.notes,
        "words": done.words,
        **{layer: sum(counts.values()) for layer, counts in done.counts.items()},
        "corrections": sum(done.corrections),
        **done.corrections._asdict(),
        "estimated_expert_seconds": done.expert_seconds,
        "estimated_unaided_seconds": done.unaided_seconds,
        "training_seconds": done.training_seconds,
        "scored_on": done.scored_on,
        "levelled_off": done.levelled_off,
    }
    for layer, scores in done.scores.items():
        prefix = _PREFIXES[layer]
        row[f"{prefix}_precision"] = scores.micro.precision
        row[f"{prefix}_recall"] = scores.micro.recall
        row[f"{prefix}_f1"] = scores.micro.f1
        row[f"{prefix}_macro_f1"] = scores.macro.f1
        row[f"{prefix}_weighted_f1"] = scores.weighted.f1
    # A label never begins a cell, so no spreadsheet takes one for a formula.
    for layer, counts in done.counts.items():
        row |= {f"{layer}:{label}": count for label, count in counts.items()}
    for layer, scores in done.scores.items():
        f1s = dict.fromkeys(done.counts[layer]) | {k: s.f1 for k, s in scores.labels.items()}
        row |= {f"{_PREFIXES[layer]}_f1:{label}": f1 for label, f1 in f1s.items()}
    return row


def _write_rows(rows: Sequence[Mapping[str, object]], path: str | PathLike[str]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        for row in rows:
            writer.writerow({name: _cell(value) for name, value in row.items()})


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    return round(value, 6) if isinstance(value, float) else value
