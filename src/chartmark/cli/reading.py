"""The options that say how to read a source."""

from typing import Annotated

from typer import Option

import chartmark


def reading_options(
    format: Annotated[
        str | None, Option("--from", help="The source's format, if it is not recognised.")
    ] = None,
    encoding: Annotated[str, Option(help="The source's text encoding, such as cp1252.")] = "utf-8",
) -> "chartmark.ReadOptions":
    return chartmark.ReadOptions(format, encoding)
