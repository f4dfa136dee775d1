"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chartmark.core import UsageError

Source = Annotated[
    Path, Argument(help="A file, folder or zip of notes, or a project.", show_default=False)
]
SchemaName = Annotated[
    str | None,
    Option("--schema", help="A template name, TOML file or annotation.conf. Default: inferred."),
]
Language = Annotated[str, Option(help="The notes' language, such as en, it or es.")]
SourceLanguage = Annotated[
    str | None,
    Option("--language", help="The notes' language, such as it. Default: en, or the project's."),
]
Project = Annotated[Path, Argument(help="The project file.", show_default=False)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what the destination holds.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A model or strategy option. Repeat for several."),
]


def assignments(items: list[str] | None, option: str = "--set") -> list[tuple[str, str]]:
    pairs = [item.partition("=") for item in items or ()]
    if not all(key and sign for key, sign, _ in pairs):
        raise UsageError(f"Write {option} as a name, an equals sign and a value.")
    return [(key.strip(), value) for key, _, value in pairs]
