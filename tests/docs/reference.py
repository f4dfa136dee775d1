"""Write docs/commands.md from the command line's own help: `python -m tests.docs.reference`."""

from collections import Counter
from pathlib import Path
from typing import Literal, get_args, get_origin

from typer.main import get_command

from chartmark.cli import app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
OPENING = """# Commands

`chartmark COMMAND --help` prints the same text, and `python -m chartmark` works wherever
`chartmark` does. A command exits with 0 when it worked, 2 when it was called wrongly, and 1 for any
other fault. `--plugin FILE` goes before the command, and loads a [plug-in](plug-ins.md).
"""


def commands(group=None, prefix=""):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def _row(parameter):
    is_option = parameter.param_type_name == "option"
    names = parameter.opts + parameter.secondary_opts if is_option else [parameter.name.upper()]
    text = [parameter.help or ""]
    kind = parameter.type_descriptor.validation_annotation
    if choices := get_origin(kind) is Literal and get_args(kind):
        text.append(f"One of {', '.join(f'`{choice}`' for choice in choices)}.")
    if is_option and parameter.required:
        text.append("Required.")
    elif parameter.default not in (None, "") and not isinstance(parameter.default, bool):
        text.append(f"Default: `{parameter.default}`.")
    return ", ".join(f"`{name}`" for name in names), " ".join(text).strip().replace("|", r"\|")


def _table(rows):
    return "| Argument | Meaning |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in rows)


def page():
    rows = {name: list(map(_row, command.params)) for name, command in commands()}
    counts = Counter(row for own in rows.values() for row in own)
    commonest = {name: text for (name, text), _ in reversed(counts.most_common())}
    shared = sorted(row for row in commonest.items() if counts[row] > 2 and "--" in row[0])
    parts = [OPENING]
    for name, command in commands():
        parts.append(f"## `{name}`\n\n{command.help}\n")
        if own := [row for row in rows[name] if row not in shared]:
            parts.append(_table(own))
        if others := [row[0] for row in rows[name] if row in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(others)}.\n")
    return "\n".join([*parts, "## Shared options\n", _table(shared)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
