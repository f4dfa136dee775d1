"""What commands print: results on standard output, progress and losses on standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from chartmark.core import LossReport, Progress


@contextmanager
def progress() -> Iterator[Progress]:
    """One line that is rewritten on a terminal, or a line every ten seconds in a log."""
    live = sys.stderr.isatty()
    pause = 0.1 if live else 10.0
    due, width = time.monotonic() + 0.3 * pause, 0

    def report(task: str, done: int, total: int | None) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due or not done:
            count = f" {done:,}" * bool(done) + (f" of {total:,}" if total and done else "")
            line, due = f"{task}...{count}", now + pause
            typer.echo(f"\r{line:<{width}}" if live else line, nl=not live, err=True)
            width = len(line) * live

    try:
        yield report
    finally:
        if width:
            typer.echo(f"\r{'':<{width}}\r", nl=False, err=True)


def show_loss(loss: LossReport) -> None:
    if lines := loss.lines():
        typer.echo("\n  ".join(["Not kept as it was:", *lines]), err=True)


def show_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Names on the left, numbers on the right. Nothing is printed where there are no rows."""
    cells = [[_cell(value) for value in row] for row in rows]
    if cells:
        widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
        for name, *values in (header, ["-" * width for width in widths], *cells):
            numbers = (value.rjust(width) for value, width in zip(values, widths[1:], strict=True))
            typer.echo("  ".join([name.ljust(widths[0]), *numbers]).rstrip())
        typer.echo()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return printable(str(value))


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def notes(count: int) -> str:
    return counted(count, "note")


def joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
