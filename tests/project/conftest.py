from contextlib import ExitStack

import pytest

from chartmark.project.workbench.bench import Workbench
from tests.project.projects import make


@pytest.fixture
def open_bench(tmp_path):
    """Makes a project of these notes, and opens it without background training."""
    with ExitStack() as stack:
        yield lambda *notes, **options: stack.enter_context(
            Workbench(make(tmp_path, *notes, **options), "ann")
        )
