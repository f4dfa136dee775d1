import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora. Tests that need it are skipped without it."""
    folder = os.environ.get("CHARTMARK_CORPORA")
    if not folder:
        pytest.skip("CHARTMARK_CORPORA is not set")
    return Path(folder)
