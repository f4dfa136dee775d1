"""Interrupting a run, and comparing what runs leave."""

from itertools import islice

import pytest

import chartmark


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
