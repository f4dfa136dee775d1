"""The sizes and settings that docs/methods.md says are those of the three studies."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier

import chartmark
from chartmark.embeddings import word2vec
from chartmark.models.entities.bilstm_crf.reader import WordReader
from chartmark.models.relations.bilstm.model import BilstmRelations
from chartmark.models.relations.forest.model import ForestRelations
from chartmark.models.relations.losses import class_weights
from chartmark.neural.encoder import Encoder
from chartmark.neural.loop import Lesson, Plan, TrainingLoop
from chartmark.neural.options import EncoderOptions, TrainingOptions
from tests.models.notes import fitted, notes
from tests.models.relations.toy import CLASSES, toy

QUICK = {"epochs": 1, "precision": "full", "device": "cpu"}


@pytest.fixture
def source(tmp_path):
    chartmark.write(notes(12), path := tmp_path / "notes.jsonl", "jsonl")
    return path


@pytest.fixture
def trainers(monkeypatch):
    """Each one that is fitted from now on."""
    fit, found = TrainingLoop.fit, []
    monkeypatch.setattr(TrainingLoop, "fit", lambda t, *a, **k: found.append(t) or fit(t, *a, **k))
    return found


def test_the_forest_has_100_trees_balanced_classes_and_no_search(monkeypatch):
    fit, grown = RandomForestClassifier.fit, []
    monkeypatch.setattr(RandomForestClassifier, "fit", lambda *a: grown.append(a[0]) or fit(*a))
    ForestRelations(CLASSES, ForestRelations.Options(), 0).fit(*toy(20))
    assert [(len(f.estimators_), f.class_weight) for f in grown] == [(100, "balanced")]


def test_the_relation_bilstm_has_its_sizes_frozen_vectors_and_ten_batches(tmp_path, trainers):
    (vectors := tmp_path / "v.txt").write_text("provoked 1 0 0\nrelieved 0 1 0")
    options, (pairs, possible) = BilstmRelations.Options(embeddings=str(vectors), **QUICK), toy(40)
    BilstmRelations(CLASSES, options, 0).fit(pairs, possible)
    (trainer,) = trainers
    network = trainer.network
    assert [table.embedding_dim for table in network.traits] == [25, 25, 5]
    assert (len(network.layers), network.words.num_embeddings) == (2, 1)
    assert network.head[1].weight.shape == (64, 2 * 128 + 2 * 3)
    assert [type(part).__name__ for part in network.head[2:]] == ["ReLU", "Linear"]
    assert trainer.options.batch == len(pairs) // 10 < options.batch == 32
    assert (options.dropout, options.balanced) == (0.25, True)


def test_a_balanced_loss_gives_each_class_the_same_total():
    possible = np.eye(3, dtype=bool)[[0, 0, 0, 2]]
    assert class_weights(possible, True) == pytest.approx([2 / 3, 2 / 3, 2 / 3, 2])
    assert class_weights(possible, False) == pytest.approx([1] * 4)


def test_sgd_follows_the_gradient_and_weight_decay_shrinks_an_idle_weight():
    def moved(slope, **options):
        options = TrainingOptions(**QUICK | {"epochs": 4, "rate": 0.1} | options)
        made = TrainingLoop(lambda: torch.nn.Linear(1, 1, bias=False), options, 0)
        before = made.network.weight.item()
        lesson = Lesson(np.ones(1, np.int64), lambda _: slope * made.network.weight.sum(), 1)
        made.fit(lambda _: lesson, Plan(0.1, epochs=4, steps=0, most_epochs=4), None)
        return (made.network.weight.item() - before) / before

    for optimiser, ratio in (("sgd", 2), ("adamw", 1)):
        small, large = (moved(x, optimiser=optimiser, weight_decay=0) for x in (0.1, 0.2))
        assert large / small == pytest.approx(ratio, 1e-2)
    assert moved(0, weight_decay=0.5) < moved(0, weight_decay=0) == 0


@pytest.mark.parametrize("tuned", [False, True])
def test_word_pieces_are_trained_only_if_asked(tiny, tuned):
    encoder = Encoder(Path(tiny()["encoder"]), EncoderOptions(tune_pieces=tuned))
    assert encoder.pretrained.get_input_embeddings().weight.requires_grad is tuned


def test_batch_bald_has_the_authors_subsample_and_draws_and_more_passes():
    options = chartmark.STRATEGIES["batch-bald"].Options()
    assert (options.subsample, options.draws, options.passes) == (5000, 500, 20)


@pytest.mark.parametrize("family", ["word2vec", "fasttext"])
@pytest.mark.parametrize("kind", ["cbow", "skipgram"])
def test_word_vectors_are_learned_with_the_published_settings(family, kind, source, monkeypatch):
    make, made = word2vec._model, []
    monkeypatch.setattr(word2vec, "_model", lambda *a: made.append(make(*a)) or made[-1])
    chartmark.embed(source, source.parent / "v", f"{family}-{kind}", settings={"epochs": 1})
    (model,) = made
    assert (model.vector_size, model.window, model.negative) == (300, 10, 10)
    assert model.sg == (kind == "skipgram")
    sizes = [getattr(model.wv, name, None) for name in ("min_n", "max_n")]
    assert sizes == ([3, 6] if family == "fasttext" else [None, None])


def test_the_tagger_has_lamples_sizes_and_learns_to_mix_a_frozen_elmo(source, trainers):
    chartmark.embed(source, out := source.parent / "elmo", "elmo", settings=QUICK | {"units": 8})
    options = QUICK | {"embeddings": str(out), "epochs": 3}
    fitted(list(notes(12)), entities="bilstm-crf", relations=None, entity_options=options)
    language_model, tagger = (trainer.network for trainer in trainers)
    (reader,) = (part for part in tagger.modules() if isinstance(part, WordReader))
    assert (reader.letters.embedding_dim, reader.width) == (25, 2 * 100)
    assert trainers[1].options.dropout == 0.5
    assert len(set(reader.mix.tolist())) == 3
    assert not any(isinstance(part, type(language_model)) for part in tagger.modules())


@pytest.mark.parametrize(
    ("layer", "model", "mark"),
    [
        ("relation", "transformer", "input=markers"),
        ("relation", "transformer", "input=masked"),
        ("relation", "bilstm", "holdout=0`"),
        ("entity", "bilstm-crf", "optimiser=sgd"),
        ("entity", "transformer", "dropout=0.7"),
    ],
)
def test_the_manuals_published_settings_train(layer, model, mark, tiny, trainers):
    page = " ".join((Path(__file__).parents[1] / "docs/methods.md").read_text("utf-8").split())
    (line,) = (code for code in re.findall(r"`--set [^`]*`", page) if mark in code)
    options = dict(re.findall(r"--set (\w+)=([^ `]+)", line)) | QUICK
    options.pop("parser", None)
    options |= {"encoder": tiny()["encoder"]} if model == "transformer" else {}
    linker = layer == "relation"
    layers = {"entities": None if linker else model, "relations": model if linker else None}
    pipeline = fitted(list(notes(6)), **layers, **{f"{layer}_options": options})
    (used,) = (trainer.options for trainer in trainers)
    wanted = type(used)(**{key: options[key] for key in options if key in type(used).model_fields})
    assert {"rate", "dropout"} & wanted.model_fields_set
    assert all(getattr(used, key) == getattr(wanted, key) for key in wanted.model_fields_set)
    assert [d.id for d in pipeline.pipe(notes(2), given_entities=linker)] == ["0-0", "0-1"]


def test_augmented_copies_are_put_at_random_places(source):
    (terms := source.parent / "drugs.txt").write_text("\n".join(f"drug{x}" for x in "abcdefghijkl"))

    def places(seed):
        out = source.parent / f"{seed}.jsonl"
        chartmark.augment(source, out, terms={"Drug": terms}, seed=seed)
        return [bool(note.synthetic) for note in chartmark.read(out)]

    assert sorted(first := places(0)) != first != places(1)


def test_the_restricted_corpora_have_their_labels_as_templates():
    italian, n2c2, made = map(chartmark.load_schema, ("italian-clinical", "n2c2", "made"))
    assert " ".join(italian.entity_labels) == "DIS DRU DEP THE BOD MEA DAT ANA"
    details = ["Strength", "Dosage", "Duration", "Frequency", "Form", "Route", "Reason", "ADE"]
    assert set(n2c2.relation_labels) == {f"{label}-Drug" for label in details}
    partners = {"do": "Dose", "manner/route": "Route", "fr": "Frequency", "du": "Duration"}
    partners |= {"reason": "Indication", "adverse": "ADE"}
    assert {r.name: set(r.arguments) for r in made.relations} == {
        **{name: {("Drug", label)} for name, label in partners.items()},
        "severity_type": {(label, "Severity") for label in ("SSLIF", "ADE", "Indication")},
    }
