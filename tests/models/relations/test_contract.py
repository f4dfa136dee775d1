"""What every registered relation model must do."""

from dataclasses import replace

import numpy as np
import pytest

from chartmark.core import Document, Entity
from chartmark.models.relations import RELATION_MODELS, arranged
from tests.models.relations.toy import CLASSES, answers, marked, pairs_of, toy, toy_notes

VARIANTS = [
    *RELATION_MODELS,
    "fast labelling=per-type distance_specific=true",
    "forest labelling=per-type distance_specific=true",
    "transformer packing=partners linear=false",
    "transformer input=markers",
]


@pytest.fixture(scope="module", params=VARIANTS)
def new(request, tiny):
    name, *settings = request.param.split()
    kind = RELATION_MODELS[name]
    given = tiny() if "encoder" in kind.Options.model_fields else {}
    given |= {"units": 16, "rate": 0.01, "precision": "full"} if name == "bilstm" else {}
    options = kind.Options(**given, **dict(setting.split("=") for setting in settings))

    def make(seed=0, **more):
        return arranged(kind, CLASSES, options.model_copy(update=more), seed)

    make.samples = hasattr(kind, "samples")
    return make


@pytest.fixture(scope="module")
def trained(new):
    model = new()
    model.fit(*toy(200))
    return model


def check_probabilities(model, pairs):
    probabilities = model.probabilities(pairs)
    assert probabilities.shape == (len(pairs), len(CLASSES))
    assert probabilities.dtype == np.float32
    assert (probabilities >= 0).all()
    assert not probabilities[~pairs.allowed].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert 0 < model.threshold < 1


def test_learns_labels_and_directions(trained):
    pairs, possible = toy(100, seed=1)
    assert len(set(possible.argmax(axis=1))) == 5
    assert (answers(trained, pairs) == possible.argmax(axis=1)).mean() >= 0.95


def test_rows_sum_to_one_over_the_allowed_classes(trained):
    check_probabilities(trained, toy(50, seed=1)[0])


def test_samples_vary_about_the_answer(new, trained):
    if not new.samples:
        pytest.skip("a committee stands in")
    pairs = pairs_of([*toy_notes(29, 1), marked(("betol", "Drug"), "relieved a", ("rash", "Sign"))])
    samples = trained.samples(pairs, 10)
    np.testing.assert_array_equal(samples, trained.samples(pairs, 10))
    np.testing.assert_allclose(samples.sum(axis=2), np.ones((10, 30)), atol=1e-5)
    # The last pair is new to the model, so ten samples of it say little about their mean.
    mean, answer = samples.mean(axis=0), trained.probabilities(pairs)
    np.testing.assert_allclose(mean[:-1], answer[:-1], atol=0.3)
    assert samples.std(axis=0).max() > 0


def test_same_seed_same_result_whatever_was_fitted_before(new, trained):
    again = new()
    again.fit(*toy(30, seed=5))
    again.fit(*toy(200))
    pairs, _ = toy(50, seed=1)
    np.testing.assert_array_equal(again.probabilities(pairs), trained.probabilities(pairs))
    assert again.threshold == trained.threshold


def test_saved_model_gives_the_same_probabilities(new, trained, tmp_path):
    trained.save(tmp_path)
    loaded = new(seed=9)
    loaded.load(tmp_path)
    expected = trained.probabilities(toy(50, seed=1)[0])
    np.testing.assert_array_equal(loaded.probabilities(toy(50, seed=1)[0]), expected)
    assert loaded.threshold == trained.threshold


def test_a_pair_scores_the_same_in_any_subset_or_batch(trained):
    notes = list(toy_notes(40, seed=2))
    whole = trained.probabilities(pairs_of(notes))
    rows = np.array([31, 3, 17])
    subset = trained.probabilities(pairs_of(notes).take(rows))
    np.testing.assert_allclose(subset, whole[rows], atol=1e-5)
    np.testing.assert_allclose(trained.probabilities(pairs_of(notes[7:8])), whole[7:8], atol=1e-5)


def test_learns_from_the_answers_given_and_not_from_the_notes(new, trained):
    _, possible = toy(200)
    model = new()
    model.fit(pairs_of(replace(note, relations=()) for note in toy_notes(200, 0)), possible)
    pairs, _ = toy(50, seed=1)
    np.testing.assert_array_equal(model.probabilities(pairs), trained.probabilities(pairs))


@pytest.mark.parametrize("notes", [[], [Document("empty", "")], [marked("Only", ("rash", "Sign"))]])
def test_no_pairs(new, trained, notes):
    pairs, model = pairs_of(notes), new()
    check_probabilities(trained, pairs)
    model.fit(pairs, pairs.allowed)
    unseen, _ = toy(20)
    check_probabilities(model, unseen)
    assert not answers(model, unseen).any()


@pytest.mark.parametrize("count", [1, 2, 60])
@pytest.mark.parametrize("related", [False, True])
def test_one_kind_of_answer_only(new, related, count):
    pairs, possible = toy(200)
    rows = np.flatnonzero(possible[:, 0] != related)[:count]
    model = new()
    model.fit(pairs.take(rows), possible[rows])
    check_probabilities(model, pairs)
    if related:
        assert count < 60 or answers(model, pairs.take(rows)).all()
    else:
        assert not answers(model, pairs).any()


def test_a_label_that_was_not_checked_is_unknown_not_absent(new):
    pairs, truth = toy(400)
    # All but the last 80 notes were reviewed before the label "causes" existed.
    unchecked = CLASSES.outside(frozenset({"treats", "clashes"}))
    old = (np.arange(len(pairs)) < 320) & (truth & unchecked).any(axis=1)
    model = new(epochs=20)
    model.fit(pairs, np.where(old[:, None], pairs.allowed & unchecked, truth))
    pairs, truth = toy(100, seed=1)
    assert (answers(model, pairs) == truth.argmax(axis=1)).mean() >= 0.95


def crowded():
    return marked(*[part for n in range(56) for part in ((f"drug{n}", "Drug"), "or not")])


def long_sentence():
    note = marked(("alpham " * 600, "Drug"), "word " * 1400, ("rash", "Sign"))
    return replace(note, sentences=((0, len(note.text)),))


def overlapping():
    spans = [("Sign", 0, 19), ("Drug", 0, 6), ("Sign", 0, 6), ("Drug", 3, 10), ("Sign", 15, 19)]
    entities = [Entity(label, ((start, end),)) for label, start, end in spans]
    return Document("n", "alpham-induced rash", (*entities, Entity("Drug", ((0, 2), (16, 19)))))


@pytest.mark.parametrize(
    ("note", "count"), [(crowded, 1540), (long_sentence, 1), (overlapping, 12)]
)
def test_hard_sentences_can_be_learned_and_scored(new, trained, note, count):
    pairs = pairs_of([note()])
    assert len(pairs) == count
    check_probabilities(trained, pairs)
    chosen = np.where(np.arange(count) % 2, 0, pairs.allowed[:, 1:].argmax(axis=1) + 1)
    model = new(epochs=1)
    model.fit(pairs, np.eye(len(CLASSES), dtype=bool)[chosen])
    check_probabilities(model, pairs)
