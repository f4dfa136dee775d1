"""Scores and simulation results as terminal tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from chartmark.cli.output import show_table

if TYPE_CHECKING:
    from chartmark.active.steps import Step
    from chartmark.active.summary import Need
    from chartmark.metrics import Evaluation


def show_evaluation(evaluation: "Evaluation") -> None:
    for title, scores in (
        ("Entities", evaluation.entities),
        ("Entities unseen in training", evaluation.unseen),
        ("Attributes", evaluation.attributes),
        ("Relations", evaluation.relations),
    ):
        if scores and scores.labels:
            rows = [*scores.labels.items()]
            rows += [
                (f"({mean})", getattr(scores, mean)) for mean in ("micro", "macro", "weighted")
            ]
            if scores is evaluation.relations:
                rows.append(("(detection)", evaluation.relations.detection))
            show_table(
                (title, "Precision", "Recall", "F1", "Support"),
                [(name, s.precision, s.recall, s.f1, s.support) for name, s in rows],
            )


def show_simulation(steps: Sequence["Step"]) -> None:
    from chartmark.active.summary import summarise

    show_table(
        ("Strategy", "Model", "Last F1", "Full F1", "Examples to 95%", "Words to 95%", "Step"),
        [
            (
                row.strategy,
                row.model,
                row.final_f1,
                row.passive_f1,
                _need(row.needs["examples"][95]),
                _need(row.needs["words"][95]),
                f"{row.mean_seconds:.2f} s",
            )
            for row in summarise(steps)
        ],
    )


def _need(need: "Need | None") -> str:
    return "not reached" if need is None else f"{'<= ' * need.at_start}{need.amount:,.0f}"
