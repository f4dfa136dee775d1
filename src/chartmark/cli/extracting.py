"""The command that applies a model to notes."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import (
    Overwrite,
    Source,
)
from chartmark.cli.reading import reading_options

app = typer.Typer()


@app.command()
@with_options(reading=reading_options)
def extract(
    model: Annotated[Path, Argument(help="A folder that train made.", show_default=False)],
    source: Source,
    out: Annotated[Path, Option(help="The file or folder to create.")],
    to: Annotated[str, Option(help="The format to write.")] = "jsonl",
    given_entities: Annotated[
        bool, Option("--given-entities", help="Keep the source's entities and only link them.")
    ] = False,
    workers: Annotated[int, Option(min=1, help="Processes to use.")] = 1,
    overwrite: Overwrite = False,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Apply a model to notes."""
    with output.progress() as progress:
        written = chartmark.extract(
            model,
            source,
            out,
            to=to,
            given_entities=given_entities,
            workers=workers,
            reading=reading,
            overwrite=overwrite,
            progress=progress,
        )
    typer.echo(f"Wrote {output.notes(written.documents)} to {out}, marked as predicted.")
    output.show_loss(written.loss)
