"""The options that say how to read a source."""

from typing import Annotated, Any

from typer import Option

import chartmark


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
