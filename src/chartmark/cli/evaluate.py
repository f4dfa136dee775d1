"""Commands that judge a model or the annotations."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import Concepts, DeniedBy, reading_options, writing_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import AsJson, Project, SchemaName, Seed, Source, SourceLanguage
from chartmark.cli.scores import show_agreement, show_evaluation, show_sample
from chartmark.core import ChartmarkError

app = typer.Typer()


@app.command()
@with_options(reading=reading_options)
def evaluate(
    gold: Annotated[
        Path, Argument(help="Notes that a person annotated, or a project.", show_default=False)
    ],
    predicted: Annotated[
        Path | None, Argument(help="The same notes from extract. Default: the project's model.")
    ] = None,
    lenient: Annotated[
        bool, Option("--lenient", help="Accept any overlap in place of exact offsets.")
    ] = False,
    split: Annotated[
        Literal["auto", "test", "validation", "train", "all"],
        Option(help="The gold notes to score. auto: test, or else validation, or else all."),
    ] = "auto",
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Also score each value of a column, or each year."),
    ] = None,
    tables: Annotated[
        bool, Option("--tables", help="Also score the note and patient tables: sensitivity etc.")
    ] = False,
    concepts: Concepts = None,
    denied_by: DeniedBy = None,
    seen: Annotated[
        Path | None, Option(help="The training notes; mentions not in them are scored apart.")
    ] = None,
    as_json: AsJson = False,
    schema: SchemaName = None,
    seed: Seed = 0,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Score predictions, or a project's model, with 95% intervals."""
    tabled = tables or concepts or denied_by
    with output.progress() as progress:
        scores = chartmark.evaluate(
            gold,
            predicted,
            lenient=lenient,
            split=split,
            by=by,
            tables=writing_options(concepts=concepts, denied_by=denied_by) if tabled else None,
            seen=seen,
            schema=schema,
            seed=seed,
            reading=reading,
            progress=progress,
        )
    if as_json:
        output.show_json(scores.to_json())
    else:
        show_evaluation(scores, by)
    for notice in scores.notices():
        typer.echo(notice, err=True)


@app.command()
def sample(
    project: Project,
    label: Annotated[
        list[str] | None, Option(help="Sort the test notes for this label. Repeat for several.")
    ] = None,
    keyword: Annotated[
        list[str] | None,
        Option(help="Words, or a word's start, that hint at it. Repeat for several."),
    ] = None,
    notes: Annotated[int | None, Option(min=1, help="Draw this many notes in all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Sample test notes by stratum, to score a rare event."""
    with output.progress() as progress:
        found = chartmark.sample(
            project, label or (), keywords=keyword or (), size=notes, progress=progress
        )
    if found is None:
        raise ChartmarkError("The project has no sample yet. Name the event with --label.")
    if as_json:
        output.show_json(asdict(found))
    else:
        show_sample(found)


@app.command()
@with_options(reading=reading_options)
def agreement(
    sources: Annotated[
        list[Path], Argument(help="A project, or a source for each annotator.", show_default=False)
    ],
    part: Annotated[
        Literal["all", "calibration", "after"], Option(help="Of a project's twice-annotated texts.")
    ] = "all",
    as_json: AsJson = False,
    schema: SchemaName = None,
    language: SourceLanguage = None,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Measure agreement between annotators: pairwise F1 and kappa."""
    with output.progress() as progress:
        found = chartmark.agreement(
            sources, part=part, schema=schema, language=language, reading=reading, progress=progress
        )
    if as_json:
        output.show_json(found.to_json())
    else:
        show_agreement(found)


@app.command()
@with_options(reading=reading_options)
def mistakes(
    source: Source,
    least: Annotated[float, Option(min=0, max=1, help="The least doubt to list.")] = 0.6,
    top: Annotated[int, Option(min=1, help="How many to print. --json gives them all.")] = 20,
    as_json: AsJson = False,
    schema: SchemaName = None,
    language: SourceLanguage = None,
    seed: Seed = 0,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """List training annotations that are likely slips. In a project, queue them for review."""
    with output.progress() as progress:
        found = chartmark.mistakes(
            source,
            least=least,
            schema=schema,
            language=language,
            seed=seed,
            reading=reading,
            progress=progress,
        )
    if as_json:
        output.show_json(list(map(asdict, found)))
        return
    for m in found[:top]:
        typer.echo(output.printable(f"{m.doubt:.2f}  {m.note} at {m.spans[0][0]}: {m.reason}"))
    typer.echo(f"{output.counted(len(found), 'likely mistake')}.")
