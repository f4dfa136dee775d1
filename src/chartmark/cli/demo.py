"""The command that shows the product at work."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from chartmark.cli import output
from chartmark.cli.results import show_evaluation, show_simulation

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, Option(help="Where to leave the results.")] = Path("chartmark-demo"),
) -> None:
    """Simulate, train and extract on bundled fictional notes."""
    from chartmark.demo.run import run_demo

    with output.progress() as progress:
        simulated, scores = run_demo(folder, progress)
    show_simulation(simulated.steps)
    show_evaluation(scores)
    typer.echo(f"The notes are fictional, so these scores only illustrate. Files: {folder}")
