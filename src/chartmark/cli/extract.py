"""The command that applies a model to notes."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Final

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options, writing_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import Overwrite, Source

app = typer.Typer()

_FAILURES_SHOWN: Final = 20


@app.command()
@with_options(reading=reading_options, writing=writing_options)
def extract(
    model: Annotated[Path, Argument(help="A folder that train made.", show_default=False)],
    source: Source,
    out: Annotated[Path, Option(help="The file or folder to create.")],
    to: Annotated[str, Option(help="The format to write, such as tables or omop.")] = "jsonl",
    given_entities: Annotated[
        bool, Option("--given-entities", help="Keep the source's entities and only link them.")
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, help="Processes to use. Default: one for each core.")
    ] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Send the notes to this Ray cluster, or to a 'local' one."),
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Add new and changed notes to an earlier result.")
    ] = False,
    overwrite: Overwrite = False,
    *,
    reading: "chartmark.ReadOptions",
    writing: "chartmark.WriteOptions",
) -> None:
    """Apply a model to notes. After an interruption, the same command goes on."""
    with output.progress() as progress:
        result = chartmark.extract(
            model,
            source,
            out,
            to=to,
            given_entities=given_entities,
            workers=workers,
            ray=ray,
            reading=reading,
            writing=writing,
            update=update,
            overwrite=overwrite,
            progress=progress,
        )
    typer.echo(f"Wrote {output.notes(result.documents)} to {out}, marked as predicted.")
    if result.reused:
        typer.echo(f"Reused the earlier result for {output.notes(result.reused)}.")
    output.show_loss(result.loss)
    if result.failures:
        with result.failures.open(encoding="utf-8") as lines:
            typer.echo("".join(islice(lines, _FAILURES_SHOWN)), nl=False, err=True)
        typer.echo(f"Failures: {result.failed:,}, all listed in {result.failures}.", err=True)
        raise typer.Exit(1)
