from dataclasses import replace

import pytest

import chartmark
from tests.models.notes import notes, renamed


@pytest.fixture
def source(tmp_path):
    def write(documents):
        chartmark.write(documents, tmp_path / "notes.jsonl", "jsonl")
        return tmp_path / "notes.jsonl"

    return write


def test_notes_that_may_not_teach_are_counted(source):
    others = [
        *renamed(notes(1, seed=1), "t", split="test"),
        *renamed(notes(2, seed=2), "v", split="validation"),
        *renamed(notes(3), "p", predicted="m", reviewed=()),
        *renamed((d.bare() for d in notes(4)), "b"),
    ]
    trained = chartmark.train(source([*notes(5), *others]))
    assert trained.documents == 5
    assert {reason.partition(": ")[2]: n for reason, n in trained.loss.counts.items()} == {
        "it is in the test split": 1,
        "it is in the validation split": 2,
        "its annotations are a model's predictions": 3,
        "nothing in it is confirmed": 4,
    }


def test_only_the_layers_that_the_notes_have_are_trained(source):
    path = source(replace(d, relations=()) for d in notes(3))
    assert list(chartmark.train(path).pipeline.layers()) == ["entities"]
    with pytest.raises(chartmark.ChartmarkError, match="Nothing to train"):
        chartmark.train(path, entities=None)


def test_a_schema_that_misses_every_label_is_refused(source):
    schema = chartmark.Schema((chartmark.EntityType("Gene"),))
    with pytest.raises(chartmark.ChartmarkError, match="The notes use: Dose, Drug, Sign"):
        chartmark.train(source(notes(2)), schema=schema)
