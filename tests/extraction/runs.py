"""Interrupting a run, and comparing what runs leave."""

import os
from itertools import islice

import pytest

import chartmark
from chartmark.extraction import running


def in_threes(documents):
    return iter(lambda: list(islice(documents, 3)), [])


def contents(path):
    if path.is_file():
        return path.read_bytes()
    return {child.name: contents(child) for child in path.iterdir()}


def beside(out):
    return sorted(path.name for path in out.parent.iterdir())


def interrupt(*arguments, task="Extracting", after=20, **options):
    def progress(now, done, total):
        if now == task and done >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        chartmark.extract(*arguments, progress=progress, **options)


def clean(model, source, **options):
    """What one undisturbed run on one core writes."""
    path = source.with_name("clean")
    chartmark.extract(model, source, path, **options)
    return contents(path)


class Deadly:
    """Stands in for a note, and ends any worker that receives it."""

    def __init__(self, id_):
        self.id = id_

    def __reduce__(self):
        return os._exit, (1,)


def assert_a_deadly_note_fails_alone(model, source, out, monkeypatch, **options):
    lines = clean(model, source).splitlines(keepends=True)
    deadly = list(chartmark.read(source))[50].id

    def batches(notes):
        return in_threes(Deadly(deadly) if note.id == deadly else note for note in notes)

    monkeypatch.setattr(running, "batches", batches)
    result = chartmark.extract(model, source, out, **options)
    assert (result.documents, result.failed) == (59, 1)
    assert f"{deadly!r} failed: its worker process died" in result.failures.read_text("utf-8")
    assert contents(out) == b"".join(lines[:50] + lines[51:])
