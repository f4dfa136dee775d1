import json

import pytest

from chartmark.core import ChartmarkError
from chartmark.models import load_pipeline, save_pipeline
from chartmark.text import Corpus
from tests.models.notes import fitted, notes, scored


@pytest.fixture(scope="module")
def model():
    return fitted(notes(10), language="it", seed=3, relation_options={"distance": 1})


@pytest.fixture
def folder(model, tmp_path):
    save_pipeline(model, tmp_path / "model")
    return tmp_path / "model"


def test_round_trip(model, folder):
    back = load_pipeline(folder)
    assert (back.schema, back.recipe, back.distance) == (model.schema, model.recipe, 1)
    assert back("rash").predicted == model.version != "unsaved"
    assert scored(back.pipe(notes(5, 1))) == scored(model.pipe(notes(5, 1)))


def test_a_refitted_model_loses_the_saved_version(folder):
    back = load_pipeline(folder)
    back.fit(Corpus(notes(2)))
    assert back.version == "unsaved"


@pytest.mark.parametrize("layer", ["entities", "relations"])
@pytest.mark.parametrize("cut", [True, False])
def test_damage_is_refused(folder, layer, cut):
    path = next((folder / layer).iterdir())
    path.write_bytes(path.read_bytes()[:-9]) if cut else path.unlink()
    with pytest.raises(ChartmarkError, match="Missing or damaged"):
        load_pipeline(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "A newer chartmark"),
        ({"files": {}}, "Changed since"),
        ({"schema": {"entities": ["Drug"]}}, "Changed since"),
    ],
)
def test_a_config_that_does_not_fit_the_arrays_is_refused(folder, change, message):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change), encoding="utf-8")
    with pytest.raises(ChartmarkError, match=message):
        load_pipeline(folder)


@pytest.mark.parametrize("config", [None, b"", b"[]", b"\xff", b'{"model_type": "bert"}'])
def test_an_encoder_or_other_folder_is_no_model(tmp_path, config):
    if config is not None:
        (tmp_path / "config.json").write_bytes(config)
    with pytest.raises(ChartmarkError, match="not a trained chartmark model"):
        load_pipeline(tmp_path)


def test_overwriting_must_be_asked_for_and_replaces_only_the_model(folder):
    (folder / "mine.txt").write_bytes(b"keep")
    smaller = fitted(notes(3), relations=None)
    with pytest.raises(ChartmarkError, match="--overwrite"):
        save_pipeline(smaller, folder)
    assert load_pipeline(folder).relations
    save_pipeline(smaller, folder, overwrite=True)
    assert list(load_pipeline(folder).layers()) == ["entities"]
    files = {path.name for path in folder.rglob("*") if path.is_file()}
    assert files == {"config.json", "weights.npz", "mine.txt"}
    assert not list(folder.glob("relations/*"))
