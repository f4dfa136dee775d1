"""The command line. Each command calls one public function, which is imported only then."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from chartmark.cli import (
    augment,
    corpus,
    embed,
    evaluate,
    extract,
    projects,
    record,
    simulate,
    terms,
    train,
    user,
)
from chartmark.core import ChartmarkError, UsageError
from chartmark.runtime.plugins import use_plugin
from chartmark.runtime.process import collect_rarely

app = typer.Typer(
    help="Turn clinical notes into an annotated corpus, a trained extractor and tables, offline.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A traceback with local variables would print the notes.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)


@app.callback()
def _before(
    plugin: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A Python file with your own models or strategies."),
    ] = None,
) -> None:
    for file in plugin or ():
        use_plugin(file)


for module in (
    projects,
    corpus,
    train,
    evaluate,
    augment,
    embed,
    simulate,
    extract,
    terms,
    record,
    user,
):
    app.add_typer(module.app)


def main(arguments: list[str] | None = None) -> None:
    collect_rarely()
    try:
        app(arguments, prog_name="chartmark")
    except ChartmarkError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(f"Error: {place}{error.strerror or error}.", err=True)
        sys.exit(1)
