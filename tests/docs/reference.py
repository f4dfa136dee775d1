"""Write docs/commands.md from the command line's own help: `python -m tests.docs.reference`."""

from collections import Counter
from pathlib import Path
from typing import Literal, get_args, get_origin

from typer.main import get_command

from chartmark.cli import app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
OPENING = """# Commands

`chartmark COMMAND --help` prints the same text. Arguments that several commands share are explained
[at the end](#shared-arguments). A command exits with 0 when it worked, 2 when it was called
wrongly, and 1 for any other fault. `--plugin FILE` goes before the command, and loads a
[plug-in](plug-ins.md).
"""
GROUPS = {
    "Reading options": "--from --encoding --text-column --id-column --patient-column "
    "--date-column --line-column --date-order",
    "Writing options": "--tags --table-format --concepts --denied-by --distance",
    "Term list options": "--term-column --synonyms-column --synonym-separator --code-column",
}
"""A command that takes a whole group gets one link in place of its options."""


def commands(group=None, prefix=""):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def _item(parameter):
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
    return ", ".join(f"`{name}`" for name in names), " ".join(text).strip()


def _list(items):
    return "".join(f"- {names}: {text}\n" for names, text in items)


def _usage(name, command):
    arguments = (p for p in command.params if p.param_type_name != "option")
    return " ".join(
        [name, *(p.name.upper() if p.required else f"[{p.name.upper()}]" for p in arguments)]
    )


def page():
    items = {name: list(map(_item, command.params)) for name, command in commands()}
    counts = Counter(item for own in items.values() for item in own)
    commonest = {names: text for (names, text), _ in reversed(counts.most_common())}
    groups = {
        title: [(f"`{flag}`", commonest[f"`{flag}`"]) for flag in flags.split()]
        for title, flags in GROUPS.items()
    }
    grouped = {item for group in groups.values() for item in group}
    shared = sorted(i for i in commonest.items() if counts[i] > 2 and i not in grouped)
    parts = [OPENING]
    for name, command in commands():
        own, links = items[name], []
        for title, group in groups.items():
            if set(group) <= set(own):
                own = [item for item in own if item not in group]
                links.append(f"the [{title.lower()}](#{title.lower().replace(' ', '-')})")
        parts.append(f"## {name}\n\n`chartmark {_usage(name, command)}`\n\n{command.help}\n")
        if listed := [item for item in own if item not in shared and item not in grouped]:
            parts.append(_list(listed))
        if others := [item[0] for item in own if item not in listed and "--" in item[0]] + links:
            parts.append(f"Also takes {', '.join(others)}.\n")
    for title, group in {"Shared arguments": shared, **groups}.items():
        parts.append(f"## {title}\n\n{_list(group)}")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
