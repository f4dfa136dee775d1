import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from chartmark.workbench.workbench import Workbench
from tests.project.projects import make

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora. Tests that need it are skipped without it."""
    folder = os.environ.get("CHARTMARK_CORPORA")
    if not folder:
        pytest.skip("CHARTMARK_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives the options that make a model use a tiny random encoder of a family, and learn fast."""
    from tests.neural.tiny import tiny_encoder

    @cache
    def folder(family):
        return str(tiny_encoder(tmp_path_factory.mktemp(family), family))

    def options(family="bert", **changes):
        quick = {"epochs": 12, "rate": 3e-3, "dropout": 0.05, "precision": "full", "device": "cpu"}
        return {"encoder": folder(family), **quick, **changes}

    return options


@pytest.fixture
def open_bench(tmp_path):
    """Makes a project of these notes, and opens it without background training."""
    with ExitStack() as stack:
        yield lambda *notes, **options: stack.enter_context(
            Workbench(make(tmp_path, *notes, **options), "ann")
        )
