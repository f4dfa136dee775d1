"""The options that say how to write a destination."""

from typing import Annotated

from typer import Option

import chartmark


def writing_options(
    tags: Annotated[str, Option(help="CoNLL's tag scheme: iob2, iob1, bioes or bilou.")] = "iob2",
) -> "chartmark.WriteOptions":
    return chartmark.WriteOptions(tags)
