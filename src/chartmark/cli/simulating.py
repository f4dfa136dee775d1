"""The command that compares models and strategies."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import (
    Language,
    Overwrite,
    SchemaName,
    Seed,
    Set,
    assignments,
)
from chartmark.cli.reading import reading_options
from chartmark.cli.results import show_simulation

app = typer.Typer()


@app.command()
@with_options(reading=reading_options)
def simulate(
    train: Annotated[Path, Argument(help="Gold notes that form the pool.", show_default=False)],
    test: Annotated[
        list[Path], Option(help="Gold notes to score each step on. Repeat for other sources.")
    ],
    task: Annotated[Literal["relations", "entities", "both"], Option(help="What to learn.")],
    out: Annotated[Path, Option(help="The folder for report.html and the CSV files.")],
    model: Annotated[list[str] | None, Option(help="Repeat for several. Default: fast.")] = None,
    strategy: Annotated[
        list[str] | None, Option(help="Repeat for several. Default: auto and random.")
    ] = None,
    unit: Annotated[
        Literal["pair", "passage", "note"] | None,
        Option(help="What is asked. Default: pair for relations, otherwise passage."),
    ] = None,
    seeds: Annotated[int, Option(min=1, help="Runs of each strategy.")] = 5,
    step: Annotated[float, Option(help="Share of the pool labelled at each step.")] = 0.025,
    until: Annotated[float, Option(help="Share of the pool at which to stop.")] = 0.5,
    words_per_minute: Annotated[
        float, Option(help="With --unit note: reading speed, to estimate the expert's time.")
    ] = 150,
    seconds_per_correction: Annotated[
        float, Option(help="With --unit note: the time of one edit, for the same estimate.")
    ] = 8,
    min_gain: Annotated[
        float, Option(help="With --unit note: two rounds that gain less F1 mark where to stop.")
    ] = 0.01,
    settings: Set = None,
    schema: SchemaName = None,
    language: Language = "en",
    seed: Seed = 0,
    overwrite: Overwrite = False,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Compare active-learning strategies, with gold labels in place of the expert."""
    experiment = chartmark.Experiment(
        task,
        model or chartmark.Experiment.models,
        strategy or chartmark.Experiment.strategies,
        unit,
        seeds=seeds,
        step=step,
        until=until,
        seed=seed,
        language=language,
        settings=dict(assignments(settings)),
        words_per_minute=words_per_minute,
        seconds_per_correction=seconds_per_correction,
        min_gain=min_gain,
    )
    with output.progress() as progress:
        result = chartmark.simulate(
            train,
            test,
            out,
            experiment,
            schema=schema,
            reading=reading,
            overwrite=overwrite,
            progress=progress,
        )
    show_simulation(result.steps, [path.name for path in test])
    typer.echo(f"Learning curves: {out / 'report.html'}")
    if done := result.steps[-1].round:
        typer.echo(f"Rounds, scored on the {done.scored_on} notes: {out / 'rounds.csv'}")
    output.show_loss(result.loss)
