"""Commands that train models."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import chartmark
from chartmark.cli import output
from chartmark.cli.augment import CAP, show_augmentation
from chartmark.cli.format_options import reading_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import (
    Language,
    Overwrite,
    SchemaName,
    Seed,
    Set,
    Source,
    SourceLanguage,
    assignments,
)
from chartmark.cli.results import show_trials
from chartmark.cli.terms import ProjectTerms, Terms, list_options

app = typer.Typer()


@app.command()
@with_options(term_options=list_options, reading=reading_options)
def train(
    source: Source,
    out: Annotated[Path, Option(help="The model folder to create.")],
    entities: Annotated[str, Option(help="The entity model, or none.")] = "fast",
    relations: Annotated[str, Option(help="The relation model, or none.")] = "fast",
    attributes: Annotated[str, Option(help="The attribute model, or none.")] = "fast",
    cues: Annotated[
        Path | None, Option(help="Your own cue list; `chartmark cues` prints one to start from.")
    ] = None,
    settings: Set = None,
    search: Annotated[
        bool,
        Option("--search", help="Choose options by cross-validation, then train with the best."),
    ] = False,
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Values for --search to try. Default: the model's grid."),
    ] = None,
    folds: Annotated[int, Option(min=2, help="Folds of --search.")] = 5,
    schema: SchemaName = None,
    language: SourceLanguage = None,
    seed: Seed = 0,
    terms: Terms = None,
    project_terms: ProjectTerms = True,
    augment: Annotated[
        bool, Option("--augment", help="Also learn from sentences with listed terms swapped in.")
    ] = False,
    augment_cap: Annotated[int | None, Option(min=1, help=CAP)] = None,
    embeddings: Annotated[
        Path | None, Option(metavar="FOLDER", help="Word embeddings, as `chartmark embed` makes.")
    ] = None,
    overwrite: Overwrite = False,
    *,
    term_options: "chartmark.TermOptions",
    reading: "chartmark.ReadOptions",
) -> None:
    """Train a model on confirmed annotations and term lists."""
    from chartmark.project.term_lists import parse

    values = {
        key: [v.strip() for v in text.split(",")] for key, text in assignments(grid, "--grid")
    }
    with output.progress() as progress:
        trained = chartmark.train(
            source,
            out,
            entities=None if entities == "none" else entities,
            relations=None if relations == "none" else relations,
            attributes=None if attributes == "none" else attributes,
            cues=cues,
            schema=schema,
            language=language,
            settings=dict(assignments(settings)),
            search=chartmark.Search(values, folds) if search or grid else None,
            seed=seed,
            terms=parse(terms or ()),
            term_options=term_options,
            project_terms=project_terms,
            augment=augment,
            augment_cap=augment_cap,
            embeddings=embeddings,
            reading=reading,
            overwrite=overwrite,
            progress=progress,
        )
    show_trials(trained.trials)
    if trained.augmentation:
        show_augmentation(trained.augmentation)
    listed = len(trained.pipeline.terms or ())
    sources = [output.notes(trained.documents)] if trained.documents else []
    for count, what in ((trained.synthetic, "synthetic sentence"), (listed, "term")):
        sources += [output.counted(count, what)] if count else []
    layers = output.joined(list(trained.pipeline.layers()))
    typer.echo(f"Learned {layers} from {output.joined(sources)}. Saved to {out}.")
    output.show_loss(trained.loss)


@app.command("cues")
def show_cues(language: Language = "en") -> None:
    """Print the cue list of a language, to edit and give to train --cues."""
    from chartmark.clinical.cues import bundled_cues
    from chartmark.core import unknown_name
    from chartmark.core.settings import check_language

    check_language(language)
    if not (source := bundled_cues(language).source):
        raise unknown_name("cue list", language, ("en", "it", "es"))
    # As bytes, so that a file it is sent to is UTF-8 on any system.
    typer.echo(source.encode(), nl=False)
