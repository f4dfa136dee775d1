"""Commands that make and use a project."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options, writing_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import AsJson, Language, Overwrite, Project, Seed, Source
from chartmark.cli.results import show_import, show_status

app = typer.Typer()

Port = Annotated[
    int | None, Option(min=0, max=65535, help="Default: 8642, or the next one that is free.")
]
Browser = Annotated[bool, Option(help="Open the page in a browser.")]
Dest = Annotated[Path, Argument(help="What to create.", show_default=False)]
_TEST_SHARE = "Share of patients held out for testing. Validation gets half as many."


def _announce(url: str) -> None:
    advice = "Keep that address to yourself." if "token=" in url else "Sign in with your account."
    typer.echo(f"chartmark is running at {url}\n{advice} Ctrl-C stops it.")


@app.command()
def demo(
    port: Port = None,
    browser: Browser = True,
    folder: Annotated[Path, Option(help="Where the demo project is kept.")] = Path(
        "chartmark-demo"
    ),
) -> None:
    """Open a working project of fictional notes in the browser."""
    from chartmark.demo.project import demo_project

    with output.progress() as progress:
        project = demo_project(folder, progress)
    chartmark.serve(project, port=port, browser=browser, announce=_announce)


@app.command()
def init(
    project: Project,
    schema: Annotated[
        str | None, Option(help="A template name, TOML file or annotation.conf.")
    ] = None,
    language: Language = "en",
    model: Annotated[
        Path | None,
        Option(help="A model folder to suggest with until the project's own is as good."),
    ] = None,
    distance: Annotated[
        int, Option(help="Most sentence boundaries between related entities, 0 to 4.")
    ] = 1,
    strategy: Annotated[str, Option(help="How the queue is chosen.")] = "auto",
    test_share: Annotated[float, Option(help=_TEST_SHARE)] = 0.1,
    seed: Seed = 0,
) -> None:
    """Create a project."""
    chartmark.init(
        project,
        schema=schema,
        language=language,
        model=model,
        distance=distance,
        strategy=strategy,
        test_share=test_share,
        seed=seed,
    )
    typer.echo(f"Created {project}. Add notes with `chartmark import`, or in `chartmark serve`.")


@app.command("import")
@with_options(reading=reading_options)
def import_notes(
    project: Project,
    source: Source,
    kind: Annotated[
        Literal["annotations", "suggestions"],
        Option("--as", help="Take the source's annotations as confirmed, or as work to review."),
    ] = "annotations",
    test_share: Annotated[
        float | None, Option(help=f"{_TEST_SHARE} Default: the project's.")
    ] = None,
    correct: Annotated[
        bool, Option("--correct", help="Take the source's patients and dates for known notes.")
    ] = False,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Add notes and their annotations to a project."""
    from chartmark.project.import_corrections import OtherDetailsError

    def run(*, correct: bool) -> None:
        with output.progress() as progress:
            result = chartmark.import_notes(
                project,
                source,
                kind=kind,
                correct=correct,
                test_share=test_share,
                reading=reading,
                progress=progress,
            )
        show_import(result)

    try:
        run(correct=correct)
    except OtherDetailsError as error:
        if not sys.stdin.isatty():
            raise
        typer.confirm(f"{error.differences} Correct them?", abort=True)
        run(correct=True)


@app.command()
def undo_import(
    project: Project, yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Take the latest import out again, unless somebody has worked on it."""
    last = chartmark.undo_import(project, dry_run=True)
    parts = [output.notes(last.notes)]
    parts += [f"what it gave to {output.notes(last.annotated)} more"] * bool(last.annotated)
    going = output.joined(parts + ["the final model"] * last.final_model)
    if not yes:
        typer.confirm(f"This removes {going}. Go on?", abort=True)
    chartmark.undo_import(project, number=last.number)
    typer.echo(f"Removed {going}.")


@app.command()
def serve(
    project: Project,
    host: Annotated[
        str, Option(help="Where to listen. Beyond this computer, it needs accounts and TLS.")
    ] = "127.0.0.1",
    port: Port = None,
    cert: Annotated[Path | None, Option(help="A TLS certificate, as a PEM file.")] = None,
    key: Annotated[Path | None, Option(help="Its private key, unless that is in it.")] = None,
    proxy: Annotated[
        str | None, Option(metavar="URL", help="The https address of a proxy that does the TLS.")
    ] = None,
    proxy_from: Annotated[
        str | None, Option(metavar="IP", help="Where the proxy connects from, if not from here.")
    ] = None,
    browser: Browser = True,
) -> None:
    """Annotate a project in the browser, alone or as a team."""
    chartmark.serve(
        project,
        host=host,
        port=port,
        cert=cert,
        key=key,
        proxy=proxy,
        proxy_from=proxy_from,
        browser=browser,
        announce=_announce,
    )


@app.command()
def status(project: Project, as_json: AsJson = False) -> None:
    """Show how far a project has come."""
    found = chartmark.status(project)
    if as_json:
        output.show_json(found.to_json())
    else:
        show_status(found)


@app.command()
@with_options(writing=writing_options)
def export(
    project: Project,
    dest: Dest,
    to: Annotated[str, Option(help="The format to write.")] = "jsonl",
    overwrite: Overwrite = False,
    *,
    writing: "chartmark.WriteOptions",
) -> None:
    """Write a project's notes and the work done on them."""
    with output.progress() as progress:
        written = chartmark.export(
            project, dest, to, writing=writing, overwrite=overwrite, progress=progress
        )
    typer.echo(f"Wrote {output.notes(written.documents)} to {dest}.")
    output.show_loss(written.loss)


@app.command()
def backup(project: Project, dest: Dest, overwrite: Overwrite = False) -> None:
    """Copy a project safely, even while it is in use."""
    chartmark.backup(project, dest, overwrite=overwrite)
    typer.echo(f"Copied {project} to {dest}.")
