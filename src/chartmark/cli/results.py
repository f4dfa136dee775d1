"""Results as terminal tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from chartmark.cli.output import notes, show_loss, show_table

if TYPE_CHECKING:
    from chartmark.api.import_notes import Imported
    from chartmark.api.status import Status
    from chartmark.models.search import Trial
    from chartmark.project.stopping import Outlook
    from chartmark.simulation.steps import Step
    from chartmark.simulation.summary import Need


def show_trials(trials: Sequence["Trial"]) -> None:
    for layer in dict.fromkeys(trial.layer for trial in trials):
        rows = [
            (" ".join(f"{k}={v}" for k, v in t.options.items()), t.f1, "chosen" * t.chosen)
            for t in trials
            if t.layer == layer
        ]
        show_table((f"Options for {layer}", "Cross-validated F1", ""), rows)


def show_simulation(steps: Sequence["Step"], sources: Sequence[str]) -> None:
    from chartmark.simulation.report.tables import source_scores
    from chartmark.simulation.steps import PASSIVE
    from chartmark.simulation.summary import summarise

    needs = f"{steps[0].unit.capitalize()}s to 95%", "Words to 95%"
    show_table(
        ("Strategy", "Model", "Last F1", "Full F1", *needs, "Step time"),
        [
            (
                row.strategy,
                row.model,
                row.final_f1,
                "" if row.passive_f1 is None else row.passive_f1,
                *(_need(need[95]) if row.passive_f1 else "" for need in row.needs.values()),
                f"{row.mean_seconds:.2f} s",
            )
            for row in summarise(steps)
        ],
    )
    if any(step.strategy == PASSIVE for step in steps):
        typer.echo("Full F1 is with all of the labels, and 95% means 95% of that score.\n")
    rows = []
    for model in dict.fromkeys(step.model for step in steps) if sources[1:] else ():
        scores = source_scores(step for step in steps if step.model == model)
        for strategy in scores[0]:
            f1s = (source[strategy][steps[0].layer].micro for source in scores)
            rows.append((strategy, model, *f1s))
    show_table(("Strategy", "Model", *(f"F1 on {name}" for name in sources)), rows)


def _need(need: "Need | None") -> str:
    return "not reached" if need is None else f"{'<= ' * need.at_start}{need.amount:,.0f}"


def show_import(result: "Imported") -> None:
    splits = ", ".join(f"{count:,} {split}" for split, count in result.splits.most_common())
    typer.echo(f"Imported {notes(result.added)}{f' ({splits})' if splits else ''}.")
    for what, count in (
        ("Already in the project", result.present),
        ("With a corrected patient or date", result.corrected),
        ("With confirmed annotations", result.annotated),
        ("With suggestions to review", result.suggested),
    ):
        if count:
            typer.echo(f"{what}: {notes(count)}.")
    if result.new_labels:
        typer.echo(f"Added to the schema: {', '.join(result.new_labels)}.")
    show_loss(result.loss)


def _show_outlook(outlook: "Outlook") -> None:
    verdict = "is unlikely to pay" if outlook.stop else "may still pay"
    typer.echo(f"More work on the queue {verdict}. An hour is {outlook.words_an_hour:,} words.")
    show_table(
        ("In training notes", "Examples", "State", "F1 from another hour"),
        [
            (
                s.label or f"({s.layer})",
                s.examples,
                s.state,
                "" if s.hour_gain is None else f"+{s.hour_gain:.3f}",
            )
            for s in outlook.signals
        ],
    )


def show_status(status: "Status") -> None:
    splits = ", ".join(f"{count:,} {split}" for split, count in status.splits.items())
    confirmed = status.tasks["confirmed"] + status.tasks["awaiting"]
    typer.echo(
        f"{notes(status.notes)} of {status.patients:,} patients ({splits})\n"
        f"{status.confirmed_words:,} of {status.words:,} words confirmed; "
        f"{notes(status.complete_notes)} complete\n"
        f"{confirmed:,} tasks confirmed, {status.tasks['skipped']:,} skipped and "
        f"{status.tasks['flagged']:,} flagged, in {status.active_seconds / 60:,.0f} active minutes"
    )
    newest = status.models[0] if status.models else None
    typer.echo(f"Model {newest['version']} of {newest['time']}\n" if newest else "No model yet\n")
    if status.outlook:
        _show_outlook(status.outlook)
    show_table(("Entity", "Confirmed"), status.entities.items())
    show_table(("Relation", "Confirmed"), status.relations.items())
