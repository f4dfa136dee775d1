"""Commands that look at or convert a corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.format_options import reading_options, writing_options
from chartmark.cli.groups import with_options
from chartmark.cli.parameters import AsJson, Overwrite, SchemaName, Source, SourceLanguage
from chartmark.core import LossReport

if TYPE_CHECKING:
    from chartmark.api.stats import Statistics

app = typer.Typer()


@app.command()
@with_options(reading=reading_options, writing=writing_options)
def convert(
    source: Source,
    dest: Annotated[Path, Argument(help="The file or folder to create.", show_default=False)],
    to: Annotated[str, Option(help="The format to write, such as jsonl, brat or conll.")],
    schema: SchemaName = None,
    overwrite: Overwrite = False,
    *,
    reading: "chartmark.ReadOptions",
    writing: "chartmark.WriteOptions",
) -> None:
    """Write notes and annotations in another format."""
    with output.progress() as progress:
        written = chartmark.convert(
            source,
            dest,
            to,
            schema=schema,
            reading=reading,
            writing=writing,
            overwrite=overwrite,
            progress=progress,
        )
    typer.echo(f"Wrote {output.notes(written.documents)} to {dest}.")
    output.show_loss(written.loss)


@app.command()
@with_options(reading=reading_options)
def stats(
    source: Source,
    as_json: AsJson = False,
    distance: Annotated[
        int | None, Option(min=0, max=4, help="Sentence distance of candidate pairs.")
    ] = None,
    schema: SchemaName = None,
    language: SourceLanguage = None,
    *,
    reading: "chartmark.ReadOptions",
) -> None:
    """Count notes, words, annotations and candidate pairs."""
    with output.progress() as progress:
        found = chartmark.stats(
            source,
            schema=schema,
            language=language,
            distance=distance,
            reading=reading,
            progress=progress,
        )
    if as_json:
        output.show_json(found.to_json())
    else:
        _show_statistics(found)
    loss = LossReport()
    loss.counts.update(found.dropped)
    output.show_loss(loss)


def _show_statistics(found: "Statistics") -> None:
    typer.echo(
        f"{output.notes(found.documents)} ({found.annotated:,} annotated, "
        f"{found.predicted:,} predicted), {found.sentences:,} sentences, {found.words:,} words\n"
    )
    output.show_table(("Entity", "Count"), found.entities.items())
    output.show_table(("Attribute", "Count"), found.attributes.items())
    output.show_table(("Relation", "Count"), found.relations.items())
    output.show_table(("Sentence distance", "Relations"), found.relations_by_distance.items())
    if found.pairs:
        typer.echo(f"{found.candidate_pairs:,} candidate pairs within distance {found.distance}\n")
        rows = [(name, p.count, f"{p.mean_words:.1f}") for name, p in found.pairs.items()]
        output.show_table(("Class", "Pairs", "Mean words"), rows)
    if found.synthetic:
        typer.echo(f"Synthetic, and not counted above: {output.notes(found.synthetic)}\n")
        output.show_table(("Synthetic entity", "Count"), found.synthetic_entities.items())
