"""The `augment` command, and its report, which `train --augment` prints too."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer
from typer import Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options, writing_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import Overwrite, SchemaName, Seed, Source, SourceLanguage
from chartmark.cli.terms import ProjectTerms, Terms, list_options

if TYPE_CHECKING:
    from chartmark.distant import Augmentation

app = typer.Typer()

CAP: Final = "Most new mentions to make for a label. Default: 5 times its own, and at least 1,000."


@app.command()
@with_options(term_options=list_options, reading=reading_options, writing=writing_options)
def augment(
    source: Source,
    out: Annotated[Path, Option(help="The file or folder to create.")],
    terms: Terms = None,
    to: Annotated[str, Option(help="The format to write, such as jsonl, brat or conll.")] = "jsonl",
    cap: Annotated[int | None, Option(min=1, help=CAP)] = None,
    schema: SchemaName = None,
    language: SourceLanguage = None,
    seed: Seed = 0,
    project_terms: ProjectTerms = True,
    overwrite: Overwrite = False,
    *,
    term_options: "chartmark.TermOptions",
    reading: "chartmark.ReadOptions",
    writing: "chartmark.WriteOptions",
) -> None:
    """Add copies of training sentences with listed terms swapped in."""
    from chartmark.project.term_lists import parse

    with output.progress() as progress:
        result = chartmark.augment(
            source,
            out,
            terms=parse(terms or ()),
            to=to,
            cap=cap,
            schema=schema,
            language=language,
            seed=seed,
            term_options=term_options,
            project_terms=project_terms,
            reading=reading,
            writing=writing,
            overwrite=overwrite,
            progress=progress,
        )
    show_augmentation(result.augmentation)
    made = output.counted(len(result.augmentation.documents), "synthetic sentence")
    typer.echo(f"Made {made}, each a note of its own.")
    typer.echo(f"Wrote {output.notes(result.documents)} to {out}.")
    output.show_loss(result.loss)


def show_augmentation(made: "Augmentation") -> None:
    rows = [
        (label, n.before, n.after, f"{n.used:,} of {n.terms:,}" if n.terms else "")
        for label, n in made.counts.items()
    ]
    output.show_table(("Entity", "Before", "After", "Terms used"), rows)
    for notice in made.notices():
        typer.echo(notice)
