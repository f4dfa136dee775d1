"""The report's words: a study's notes and settings, and each model's result."""

from collections.abc import Sequence
from math import inf
from typing import Final

from chartmark.simulation.study import Study
from chartmark.simulation.summary import BASELINE, CurveSummary, Measure, Need

_LEVEL: Final = 95
_SAME: Final = 0.05
"""Costs closer than this fraction are called about the same."""


def headline(rows: Sequence[CurveSummary]) -> str:
    """Compare the best of one model's strategies with random order, at 95% of the full-data F1."""
    full = rows[0].passive_f1
    if not full:
        why = "was not measured" if full is None else "is 0"
        return f"The F1 with all of the labels {why}, so there is no goal. {_best_final(rows)}"
    goal = f"{_LEVEL}% of the full-data F1 ({full:.3f})"
    # A pair takes about the same time to judge however long it is; a passage must be read.
    measure: Measure = "examples" if rows[0].unit == "pair" else "words"
    noun = "pairs" if measure == "examples" else "words"

    def need(row: CurveSummary) -> Need | None:
        return row.needs[measure][_LEVEL]

    def outcome(row: CurveSummary, what: str) -> str:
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


def _best_final(rows: Sequence[CurveSummary]) -> str:
    return f"The best F1 at the last step was {max(row.final_f1 for row in rows):.3f}."


def _name(row: CurveSummary) -> str:
    return "Random order" if row.strategy == BASELINE else f"The strategy “{row.strategy}”"


def study_facts(train: str, tests: Sequence[str], study: Study) -> dict[str, str]:
    experiment, simulation, manifest = study.experiment, study.whole, study.manifest
    facts = {"Training notes": f"{train} ({len(simulation.gold.documents):,})"}
    if simulation.validation:
        facts["Validation notes"] = f"{train} ({len(simulation.validation.gold):,})"
    for number, (name, source) in enumerate(zip(tests, simulation.tests, strict=True), 1):
        title = f"Test notes {number}" if tests[1:] else "Test notes"
        facts[title] = f"{name} ({len(source.gold):,})"
    pipelines = (simulation.pipeline(model, 0) for model in experiment.models)
    if omissions := [line for pipeline in pipelines for line in pipeline.omissions]:
        facts["Inputs"] = "; ".join(omissions)
    setting = ", with a pool and a binary model for each relation" * experiment.per_type
    return facts | {
        "Task": f"{experiment.task}, asked by {experiment.asked_by}{setting}",
        "Schedule": f"{experiment.step:.1%} of the pool a step, up to {experiment.until:.0%}",
        "Seeds": f"{experiment.seeds}, from {experiment.seed}",
        "Language": experiment.language,
        "Options": ", ".join(f"{k}={v}" for k, v in experiment.settings.items()) or "defaults",
        "Versions": ", ".join(f"{name} {v[:12]}" for name, v in manifest["versions"].items()),
        "Data (SHA-256)": ", ".join(f"{n} {d['sha256'][:12]}" for n, d in manifest["data"].items()),
    }
