"""Commands for a project's record: its history, its report, and erasure."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.parameters import Overwrite, Project

if TYPE_CHECKING:
    from chartmark.api.erase import Erased

app = typer.Typer()


@app.command()
def history(
    project: Project,
    out: Annotated[Path | None, Option(help="Write every event to a .csv or .jsonl file.")] = None,
    author: Annotated[str, Option(help="Only this person's events.")] = "",
    action: Annotated[str, Option(help="Only this action, such as confirm.")] = "",
    note: Annotated[str, Option(help="Only those of the note with this id.")] = "",
    last: Annotated[int, Option(min=1, help="How many to print, without --out.")] = 30,
    overwrite: Overwrite = False,
) -> None:
    """Show or export who did what."""
    from chartmark.api.history import write_history

    found = chartmark.history(
        project, author=author, action=action, note=note, newest_first=not out
    )
    if out:
        count = write_history(found, out, overwrite=overwrite, source=project)
        typer.echo(f"Wrote {output.counted(count, 'event')} to {out}.")
        return
    for e in reversed(list(islice(found, last))):
        parts = (f"{e.time[:19]}Z", e.author, e.action, e.note, e.summary)
        typer.echo(output.printable("  ".join(filter(None, parts))))


@app.command()
def report(
    project: Project,
    out: Annotated[Path, Option(help="The HTML file to create.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a one-page study report: data, annotators, agreement, hours, model and scores."""
    with output.progress() as progress:
        chartmark.report(project, out, overwrite=overwrite, progress=progress)
    typer.echo(f"Wrote {out}.")


@app.command()
def erase(
    project: Project,
    patient: Annotated[str | None, Argument(help="The patient's id.", show_default=False)] = None,
    note: Annotated[str | None, Option(help="The id of one note to erase instead.")] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="ID", help="An id that would go too, but is somebody else's."),
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a patient's notes for good, with the models that may have learned from them."""
    run = partial(chartmark.erase, project, patient, note=note, keep=keep or ())
    if not yes:
        if also := (going := run(dry_run=True)).also:
            typer.echo(
                f"The same patient is also held as {_ids(also)}. To spare an id, give --keep."
            )
        typer.confirm(f"This removes {_listed(going)}, and cannot be undone. Go on?", abort=True)
    result = run()
    typer.echo(f"Erased {_listed(result)}.")
    if result.also:
        typer.echo(f"That includes the notes of {_ids(result.also)}.")
    if result.similar:
        typer.echo(f"Kept, though they may be the same patient: {_ids(result.similar)}.")
    typer.echo("Backups, exports, model folders and embeddings made earlier still hold the notes.")


def _ids(names: list[str]) -> str:
    return output.joined(list(map(repr, names)))


def _listed(result: "Erased") -> str:
    return output.joined([output.notes(result.notes), *(f"the {x} model" for x in result.models)])
