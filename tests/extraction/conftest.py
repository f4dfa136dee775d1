import pytest

import chartmark
from chartmark.extraction import running
from chartmark.models import save_pipeline
from tests.extraction.runs import in_threes
from tests.models.notes import fitted, notes


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extraction") / "model"
    save_pipeline(fitted(notes(20)), folder)
    return folder


@pytest.fixture(scope="session")
def other_model(model):
    save_pipeline(fitted(notes(9, seed=5)), model.with_name("other"))
    return model.with_name("other")


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Sixty notes, which go to the workers three at a time."""
    monkeypatch.setattr(running, "batches", in_threes)
    chartmark.write((note.bare() for note in notes(60, 1)), tmp_path / "notes.jsonl", "jsonl")
    return tmp_path / "notes.jsonl"


@pytest.fixture
def out(tmp_path):
    (tmp_path / "results").mkdir()
    return tmp_path / "results/out"
