import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

import chartmark
from chartmark.core import ChartmarkError
from chartmark.metrics import evaluate
from chartmark.models.relations.transformer.model import Blend, TransformerRelations, first_blend
from chartmark.neural.options import suggested_encoder
from chartmark.runtime import extras
from tests.models.notes import fitted, notes, scored
from tests.models.relations.toy import CLASSES, answers, marked, pairs_of, toy


def learned(options, examples=None):
    model = TransformerRelations(CLASSES, TransformerRelations.Options(**options), 0)
    model.fit(*(examples or toy(200)))
    return model


def accuracy(model):
    pairs, possible = toy(100, seed=1)
    return (answers(model, pairs) == possible.argmax(axis=1)).mean()


@pytest.mark.parametrize("family", ["bert", "roberta", "xlnet"])
@pytest.mark.parametrize("form", ["packed", "markers", "masked"])
def test_each_family_learns_each_input_and_is_saved(tiny, family, form, tmp_path, caplog):
    model = learned(tiny(family, input=form, linear=False))
    assert accuracy(model) >= 0.95
    fell_back = (family, form) == ("xlnet", "packed")
    assert model.classifier.form.input == ("markers" if fell_back else form)
    assert ("cannot be packed" in caplog.text) == fell_back
    model.save(tmp_path)
    loaded = TransformerRelations(CLASSES, model.options, 1)
    loaded.load(tmp_path)
    pairs, _ = toy(20, seed=2)
    np.testing.assert_array_equal(loaded.probabilities(pairs), model.probabilities(pairs))


@pytest.mark.parametrize(("scheme", "vectors"), [(1, 1), (2, 3), (3, 5), (4, 2)])
def test_each_scheme_joins_its_vectors_and_learns(tiny, scheme, vectors):
    model = learned(tiny(input="markers", scheme=scheme, balanced=scheme == 2))
    assert model.classifier.trainer.network.output.in_features == 32 * vectors
    assert accuracy(model) >= 0.95


@pytest.mark.parametrize("packing", ["entities", "partners"])
def test_a_packed_pair_scores_the_same_alone_as_among_its_sentences_others(tiny, packing):
    model = learned(tiny(packing=packing, linear=False, epochs=1))
    names = [("alpham", "Drug"), ("dry cough", "Sign"), ("betol", "Drug"), ("rash", "Sign")]
    pairs = pairs_of([marked(*(part for name in names for part in (name, "provoked a")))])
    alone = [model.probabilities(pairs.take(np.array([row])))[0] for row in range(len(pairs))]
    assert len(np.unique(alone, axis=0)) == len(pairs) == 5
    np.testing.assert_allclose(model.probabilities(pairs), alone, atol=1e-5)


def test_hiding_is_dropped_where_the_answer_lies_in_the_names(tiny):
    rng = np.random.default_rng(0)
    signs = rng.choice(["rash", "fever"], 700)
    pairs = pairs_of(marked(("word", "Drug"), "and", (sign, "Sign")) for sign in signs)
    possible = np.eye(len(CLASSES), dtype=bool)[np.where(signs == "rash", 1, 0)]
    model = learned(tiny(linear=False, epochs=3), (pairs, possible))
    assert model.classifier.form.mentions == ("shown",)
    assert (answers(model, pairs) == possible.argmax(axis=1)).all()


def test_dropout_samples_vary_about_the_answer_and_repeat(tiny):
    model, (pairs, _) = learned(tiny(dropout=0.2, epochs=2)), toy(30, seed=1)
    samples = model.samples(pairs, 8)
    assert samples.shape == (8, len(pairs), len(CLASSES))
    np.testing.assert_array_equal(samples, model.samples(pairs, 8))
    assert samples.std(axis=0).max() > 1e-3
    np.testing.assert_allclose(samples.mean(axis=0), model.probabilities(pairs), atol=0.15)


def test_the_linear_model_passes_on_the_share_of_related_pairs_asked_for():
    chances = np.linspace(0, 0.5, 200, dtype=np.float32)
    unseen, related = np.column_stack((1 - chances, chances)), np.tile([False, True], (200, 1))
    assert first_blend(unseen, related, 0.9).doubtful(unseen).mean() == pytest.approx(0.9, abs=0.01)
    assert first_blend(unseen, related, 0.5).cut == 0.1
    assert first_blend(unseen[-20:], related[-20:], 0.9).cut == 0


def test_the_blend_leans_on_the_model_that_is_right():
    rng = np.random.default_rng(0)
    right, noise = (np.eye(2, dtype=np.float32)[rng.integers(2, size=500)] for _ in range(2))
    for network, linear, heavier in ((right, noise, 0), (noise, right, 1)):
        blend = Blend(0.5, 0.5).fitted(2 * network, 0.1 + 0.8 * linear, right > 0)
        assert blend[heavier] >= 0.9 > 0.2 >= blend[1 - heavier]


def test_a_saved_model_needs_neither_its_encoder_nor_a_network(tiny, tmp_path, monkeypatch):
    encoder = shutil.copytree(tiny()["encoder"], tmp_path / "encoder")
    chartmark.write(notes(20), tmp_path / "notes.jsonl", "jsonl")
    settings = {f"relations.{k}": v for k, v in tiny(encoder=encoder).items()}
    monkeypatch.delattr(socket, "socket")
    trained = chartmark.train(
        tmp_path / "notes.jsonl", tmp_path / "model", relations="transformer", settings=settings
    )
    shutil.rmtree(encoder)
    found = list(chartmark.load(tmp_path / "model").pipe(notes(5, 1)))
    assert scored(found) == scored(trained.pipeline.pipe(notes(5, 1)))
    assert [d.relations for d in found] == [d.relations for d in notes(5, 1)]
    kinds = {path.suffix for path in (tmp_path / "model").rglob("*.*")}
    assert kinds == {".json", ".npz", ".safetensors"}


def test_a_bare_encoder_is_no_model(tiny):
    with pytest.raises(ChartmarkError, match="not a trained chartmark model"):
        chartmark.load(tiny()["encoder"])


def test_without_torch_it_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ChartmarkError, match=r"chartmark\[neural\]"):
        fitted([], relations="transformer")


def test_its_options_load_without_torch():
    code = "import sys, chartmark.models as m; m.option_keys(None, 'transformer'); "
    subprocess.run([sys.executable, "-c", code + "sys.exit('torch' in sys.modules)"], check=True)


def test_a_real_encoder_learns_drug_interactions(corpora):
    """From few notes, and with no help from the linear model."""
    gold = [d for d in chartmark.read(corpora / "ddi/train") if 2 <= len(d.relations) <= 8]
    gold = [d for d in gold if len(d.entities) <= 16]
    options = {"encoder": suggested_encoder("en"), "linear": False, "mentions": "hidden"}
    taught, held = [d for n, d in enumerate(gold) if n % 4], gold[::4]
    schema = chartmark.infer_schema(gold)
    recipe = {"entities": None, "relations": "transformer", "attributes": None}
    model = fitted(taught, schema, **recipe, relation_options={**options, "epochs": 3, "batch": 8})
    scores = evaluate(held, model.pipe(held, given_entities=True)).relations
    assert scores.micro.f1 > 0.45
