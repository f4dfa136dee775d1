"""One model's result in plain words, whichever way it came out."""

from collections.abc import Sequence
from math import inf
from typing import Final

from chartmark.active.summary import BASELINE, Measure, Need, Summary

_LEVEL: Final = 95
_SAME: Final = 0.05
"""Costs closer than this fraction are called about the same."""


def headline(rows: Sequence[Summary]) -> str:
    """Compare the best of one model's strategies with random order, at 95% of the full-data F1."""
    full = rows[0].passive_f1
    if not full:
        why = "was not measured" if full is None else "is 0"
        return f"The F1 with all of the labels {why}, so there is no goal. {_best_final(rows)}"
    goal = f"{_LEVEL}% of the full-data F1 ({full:.3f})"
    # A pair takes about the same time to judge however long it is; a passage must be read.
    measure: Measure = "examples" if rows[0].unit == "pair" else "words"
    noun = "pairs" if measure == "examples" else "words"

    def need(row: Summary) -> Need | None:
        return row.needs[measure][_LEVEL]

    def outcome(row: Summary, what: str) -> str:
        name, found = _name(row), need(row)
        if found is None:
            return f"{name} had not reached {what} after {row.curves[measure].cost[-1]:,.0f} {noun}"
        when = "at its first step, with" if found.at_start else "after"
        return f"{name} reached {what} {when} {found.amount:,.0f} {noun}"

    if not any(map(need, rows)):
        return f"No strategy reached {goal} within the simulation. {_best_final(rows)}"
    active = [row for row in rows if row.strategy != BASELINE]
    best = min(active or rows, key=lambda row: x.amount if (x := need(row)) else inf)
    random = next((row for row in rows if row.strategy == BASELINE), None)
    if random is None or random is best:
        return f"{outcome(best, goal)}."
    who = "Active learning" if len(active) == 1 else "The best active strategy"
    return f"{_verdict(who, need(best), noun)}{outcome(best, goal)}. {outcome(random, 'it')}."


def _verdict(who: str, need: Need | None, noun: str) -> str:
    if need is None:
        return "Only random order reached the goal. "
    if need.ratio is None:
        return ""
    if abs(need.ratio - 1) < _SAME:
        return f"{who} needed about as many {noun} as random order. "
    way = "fewer" if need.ratio < 1 else "more"
    return f"{who} needed {abs(need.ratio - 1):.0%} {way} {noun} than random order. "


def _best_final(rows: Sequence[Summary]) -> str:
    return f"The best F1 at the last step was {max(row.final_f1 for row in rows):.3f}."


def _name(row: Summary) -> str:
    return "Random order" if row.strategy == BASELINE else f"The strategy “{row.strategy}”"
