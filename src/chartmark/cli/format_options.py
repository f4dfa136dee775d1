"""The options that say how to read a source and how to write a destination."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import chartmark

Concepts = Annotated[
    Path | None, Option(help="A CSV list that maps mentions to concepts and groups.")
]
DeniedBy = Annotated[
    list[str] | None,
    Option(help="NAME or NAME=VALUE of an attribute that denies a finding. Repeat for each."),
]


def _table_option(help: str, metavar: str = "NAME") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Notes in a table")


def reading_options(
    format: Annotated[
        str | None, Option("--from", help="The source's format, if it is not recognised.")
    ] = None,
    encoding: Annotated[str, Option(help="The source's text encoding, such as cp1252.")] = "utf-8",
    text_column: Annotated[str | None, _table_option("The column of note text.")] = None,
    id_column: Annotated[str | None, _table_option("The column of note ids, or none.")] = None,
    patient_column: Annotated[str | None, _table_option("The column of patients, or none.")] = None,
    date_column: Annotated[str | None, _table_option("The column of note dates, or none.")] = None,
    line_column: Annotated[
        str | None, _table_option("The column that numbers the rows of a note spread over several.")
    ] = None,
    date_order: Annotated[
        str | None, _table_option("How to read a date such as 03/04/2021.", "dmy|mdy|ymd")
    ] = None,
) -> "chartmark.ReadOptions":
    columns = (text_column, id_column, patient_column, date_column, line_column)
    return chartmark.ReadOptions(format, encoding, *columns, date_order)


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
