"""Scores and agreement as terminal tables."""

from typing import TYPE_CHECKING

import typer

from chartmark.cli.output import counted, notes, printable, show_table

if TYPE_CHECKING:
    from chartmark.api.sample import Sample
    from chartmark.metrics import Evaluation, ScoresByLayer
    from chartmark.metrics.agreement import Agreement
    from chartmark.metrics.diagnostic import Share
    from chartmark.metrics.scores import Interval

_FEW = "too few to tell"
_MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}


def _range(interval: "Interval | None") -> str:
    return f"{interval[0]:.3f}-{interval[1]:.3f}" if interval else _FEW


def _share(share: "Share") -> str:
    return f"{share.value:.3f} ({_range(share.interval)})" if share.interval else _FEW


def show_evaluation(evaluation: "Evaluation", by: str | None) -> None:
    for title, tally in (
        ("", evaluation),
        ("Sampled by stratum, weighted back", evaluation.sample),
    ):
        if tally:
            _show_tally(title, tally)
            for name, group in tally.groups.items():
                _show_tally(f"{by} = {name!r}", group)


def _show_tally(heading: str, tally: "ScoresByLayer") -> None:
    if heading:
        typer.echo(f"== {heading}: {notes(len(tally.notes))} ==\n")
    for title, scores in (
        ("Entities", tally.entities),
        ("Entities unseen in training", tally.unseen),
        ("Attributes", tally.attributes),
        ("Relations", tally.relations),
    ):
        if scores and scores.labels:
            rows = [*scores.labels.items()]
            rows += [
                (f"({mean})", getattr(scores, mean)) for mean in ("micro", "macro", "weighted")
            ]
            if scores is tally.relations:
                rows.append(("(detection)", tally.relations.detection))
            show_table(
                (title, "Precision", "Recall", "F1", "Support", "95% interval of F1"),
                [(x, s.precision, s.recall, s.f1, s.support, _range(s.interval)) for x, s in rows],
            )
    for table, columns in tally.tables.items():
        show_table(
            (f"Table of {table}", "Positive", *_MEASURES.values()),
            [
                (column, found.sensitivity.of, *(_share(getattr(found, key)) for key in _MEASURES))
                for column, found in columns.items()
            ],
        )


def show_agreement(found: "Agreement") -> None:
    overall = found.overall
    typer.echo(f"{counted(overall.texts, 'text')}, {counted(overall.words, 'word')}.\n")
    for title, layer in (
        ("Entities", overall.entities),
        ("Entities, any overlap", overall.lenient_entities),
        ("Attributes of shared entities", overall.attributes),
        ("Relations of shared entities", overall.relations),
        ("Relations, end to end", overall.end_to_end_relations),
    ):
        rows = [*layer.labels.items(), ("(all)", layer.overall)] if layer.labels else []
        show_table(
            (title, "Marked", "F1", "95% interval", "Kappa"),
            [(label, m.marked, m.f1, _range(m.interval), m.kappa) for label, m in rows],
        )
    show_table(
        ("Annotators", "Texts", "Entity F1", "Kappa", "Relation F1", "Kappa"),
        [
            (
                " and ".join(pair.annotators),
                pair.texts,
                *(
                    x
                    for m in (pair.entities.overall, pair.relations.overall)
                    for x in (m.f1 if m.marked else None, m.kappa)
                ),
            )
            for pair in found.pairs
        ],
    )


def show_sample(sample: "Sample") -> None:
    show_table(
        (
            ", ".join(sample.labels),
            "Test notes",
            "Drawn",
            "Probability",
            "Reviewed",
            "With the event",
        ),
        [(s.name, s.notes, s.drawn, s.drawn / s.notes, s.reviewed, s.found) for s in sample.strata],
    )
    show_table(
        ("Interval", "Notes needed, roughly"),
        [
            (f"+-{margin} points", count or "more than there are")
            for margin, count in sample.needed.items()
        ],
    )
    for note in sample.waiting:
        who = f" ({', '.join(note.people)})" * bool(note.people)
        typer.echo(printable(f"Note {note.note} waits for {note.needs}{who}."))
    drawn = any(stratum.drawn for stratum in sample.strata)
    typer.echo("Annotate them from the Scores page." if drawn else "Draw a sample with --notes.")
