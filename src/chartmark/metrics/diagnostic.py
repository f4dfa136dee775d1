"""How well a yes-or-no column of the note or patient table tells what the expert found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from chartmark.metrics.bootstrap import Bootstrap
from chartmark.metrics.design import Unit
from chartmark.metrics.scores import Interval

Verdicts = Mapping[str, tuple[bool, bool]]
"""For each column that the expert's work settles in a note: their answer, and the model's."""


@dataclass(frozen=True, slots=True)
class Share:
    value: float | None
    """None with nothing to divide by."""
    interval: Interval | None
    """None where there are too few to tell."""
    of: int
    """The rows that it rests on."""


@dataclass(frozen=True, slots=True)
class Accuracy:
    sensitivity: Share
    specificity: Share
    ppv: Share
    npv: Share
    prevalence: Share


def by_note(notes: Sequence[Verdicts], units: Sequence[Unit], seed: int = 0) -> dict[str, Accuracy]:
    """The accuracy of each column, over the notes that settle it."""
    bootstrap = Bootstrap(units, seed)
    columns = dict.fromkeys(column for note in notes for column in note)
    return {
        column: _accuracy([note.get(column) for note in notes], bootstrap) for column in columns
    }


def by_patient(
    notes: Sequence[Verdicts], units: Sequence[Unit], seed: int = 0
) -> dict[str, Accuracy]:
    """A patient has whatever any of these notes says."""
    patients: dict[object, dict[str, tuple[bool, bool]]] = {}
    for note, unit in zip(notes, units, strict=True):
        own = patients.setdefault(unit.patient, {})
        for column, (truth, guess) in note.items():
            before = own.get(column, (False, False))
            own[column] = before[0] or truth, before[1] or guess
    return by_note(list(patients.values()), list(map(Unit, patients)), seed)


def _accuracy(rows: Sequence[tuple[bool, bool] | None], bootstrap: Bootstrap) -> Accuracy:
    kinds = ((True, True), (False, True), (True, False), (False, False))
    table = np.array([[row == kind for kind in kinds] for row in rows], np.float64)
    totals, drawn = bootstrap.weights @ table, bootstrap.replicates(table)
    hit, false_alarm, miss, clear = range(4)
    flagged = table[:, hit] + table[:, false_alarm]
    # As with entities, only a note that the model flags can be a hit or a false alarm.
    said, hidden = bootstrap.step(flagged, flagged), bootstrap.step(table[:, hit] + table[:, miss])
    steps = np.array([said, said, hidden, hidden])

    def share(right: list[int], wrong: list[int]) -> Share:
        rests_on = table[:, right + wrong].sum(axis=1)
        if not rests_on.any():
            return Share(None, None, 0)
        value, interval = float(totals[right].sum() / totals[right + wrong].sum()), None
        if bootstrap.enough(rests_on):
            sides = drawn[:, right].sum(axis=1), drawn[:, wrong].sum(axis=1)
            replicates = bootstrap.share(*sides, (steps[right].max(), steps[wrong].max()))
            interval = bootstrap.interval(replicates, value)
        return Share(value, interval, int(rests_on.sum()))

    return Accuracy(
        sensitivity=share([hit], [miss]),
        specificity=share([clear], [false_alarm]),
        ppv=share([hit], [false_alarm]),
        npv=share([clear], [miss]),
        prevalence=share([hit, miss], [false_alarm, clear]),
    )
