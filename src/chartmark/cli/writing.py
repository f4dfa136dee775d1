"""The options that say how to write a destination."""

from pathlib import Path
from typing import Annotated

from typer import Option

import chartmark

Concepts = Annotated[
    Path | None, Option(help="A CSV list that maps mentions to concepts and groups.")
]
DeniedBy = Annotated[
    list[str] | None,
    Option(help="NAME or NAME=VALUE of an attribute that denies a finding. Repeat for each."),
]


def writing_options(
    tags: Annotated[str, Option(help="CoNLL's tag scheme: iob2, iob1, bioes or bilou.")] = "iob2",
    table_format: Annotated[
        str | None, Option(help="For --to tables or omop: csv (the default), parquet or xlsx.")
    ] = None,
    concepts: Concepts = None,
    denied_by: DeniedBy = None,
    distance: Annotated[
        int | None, Option(help="For --to pairs-tsv: most sentence boundaries within a pair.")
    ] = None,
) -> "chartmark.WriteOptions":
    listed = chartmark.read_concepts(concepts) if concepts else ()
    kind = table_format and table_format.lower()
    return chartmark.WriteOptions(tags, kind, listed, tuple(denied_by or ()), distance)
