"""The `embed` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import Overwrite, Seed, Set, SourceLanguage, assignments

app = typer.Typer()


@app.command()
@with_options(reading=reading_options)
def embed(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="Files, folders or zips of notes, HTML and PDF, or projects.",
            show_default=False,
        ),
    ],
    out: Annotated[Path, Option(help="The folder to create.")],
    method: Annotated[
        str,
        Option(help="word2vec-cbow, word2vec-skipgram, fasttext-cbow, fasttext-skipgram or elmo."),
    ] = "fasttext-skipgram",
    settings: Set = None,
    language: SourceLanguage = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Learn word vectors or a language model from unlabelled text."""
    with output.progress() as progress:
        made = chartmark.embed(
            sources,
            out,
            method,
            language=language,
            settings=dict(assignments(settings)),
            seed=seed,
            reading=reading,
            overwrite=overwrite,
            progress=progress,
        )
    typer.echo(
        f"Learned {made.words:,} words from {made.tokens:,} tokens in "
        f"{output.notes(made.documents)}. Saved to {out}, which is as sensitive as the notes."
    )
    for error in made.unread:
        typer.echo(error, err=True)
    output.show_loss(made.loss)
