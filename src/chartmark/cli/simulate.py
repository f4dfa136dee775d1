"""The command that compares models and strategies."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import Overwrite, SchemaName, Set, assignments
from chartmark.cli.results import show_simulation

app = typer.Typer()


def study_options(
    test: Annotated[
        list[Path] | None,
        Option(help="Gold notes to score each step on. Repeat for other sources."),
    ] = None,
    task: Annotated[
        Literal["relations", "entities", "both"] | None, Option(help="What to learn.")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for report.html and the data.")] = None,
    models: Annotated[
        list[str] | None, Option("--model", help="Repeat for several. Default: fast.")
    ] = None,
    strategies: Annotated[
        list[str] | None,
        Option(
            "--strategy",
            help="Repeat for several. Default: auto and random. For your own, begin "
            "`chartmark --plugin FILE simulate`.",
        ),
    ] = None,
    unit: Annotated[
        Literal["pair", "passage", "note"] | None,
        Option(help="What is asked. Default: pair for relations, otherwise passage."),
    ] = None,
    per_type: Annotated[
        bool | None, Option(help="Give each relation its own pool and binary model.")
    ] = None,
    passive: Annotated[
        bool | None, Option(help="Also train on all of the labels, to compare. Default: yes.")
    ] = None,
    seeds: Annotated[int | None, Option(min=1, help="Runs of each strategy. Default: 5.")] = None,
    step: Annotated[
        float | None, Option(help="Share of the pool labelled at each step. Default: 0.025.")
    ] = None,
    until: Annotated[
        float | None, Option(help="Share of the pool at which to stop. Default: 0.5.")
    ] = None,
    most: Annotated[int | None, Option(min=1, help="Most examples to label in one step.")] = None,
    words_per_minute: Annotated[
        float | None,
        Option(help="With --unit note: reading speed, to estimate expert time. Default: 150."),
    ] = None,
    seconds_per_correction: Annotated[
        float | None, Option(help="With --unit note: the time of one edit. Default: 8.")
    ] = None,
    min_gain: Annotated[
        float | None,
        Option(help="Two smaller gains in validation F1 count as levelling off. Default: 0.01."),
    ] = None,
    settings: Set = None,
    schema: SchemaName = None,
    language: Annotated[
        str | None, Option(help="The notes' language, such as it or es. Default: en.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, help="The first seed. Default: 0.")] = None,
) -> dict[str, Any]:
    """Those that were given, so that a study file decides the rest."""
    given = {name: value for name, value in locals().items() if value not in (None, [])}
    return given | {"settings": dict(assignments(settings))}


@app.command()
@with_options(given=study_options, reading=reading_options)
def simulate(
    train: Annotated[
        Path,
        Argument(help="Gold notes that form the pool, or a study as TOML.", show_default=False),
    ],
    workers: Annotated[
        int | None, Option(min=1, help="Runs at a time. Default: every core, as memory allows.")
    ] = None,
    overwrite: Overwrite = False,
    *,
    given: dict[str, Any],
    reading: "chartmark.ReadOptions",
) -> None:
    """Compare active-learning strategies, with gold labels in place of the expert.

    It needs --test, --task and --out, here or in the study file. If it is interrupted, the same
    command goes on from where it stopped.
    """
    from chartmark.simulation.study_file import plan, read_study

    is_study = train.suffix.lower() == ".toml"
    study = read_study(train, **given) if is_study else plan({"train": train, **given})
    with output.progress() as progress:
        result = chartmark.simulate(
            **vars(study), workers=workers, reading=reading, overwrite=overwrite, progress=progress
        )
    show_simulation(result.steps, [path.name for path in study.test])
    typer.echo(f"Learning curves: {study.out / 'report.html'}")
    typer.echo(f"Every step's scores: {study.out / 'steps.csv'}")
    if study.experiment.per_type:
        typer.echo(f"Each relation's own steps: {study.out / 'types.csv'}")
    if done := result.steps[-1].round:
        typer.echo(f"Rounds, scored on the {done.scored_on} notes: {study.out / 'rounds.csv'}")
    output.show_loss(result.loss)
