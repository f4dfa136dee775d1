"""What `forest` and `bilstm` read, with and without a spaCy model."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from chartmark.core import ChartmarkError
from chartmark.models import Pipeline, Recipe
from chartmark.models.relations.bilstm.classifier import positions, tokens_of
from chartmark.models.relations.forest import model as forest
from chartmark.models.relations.forest.features import commonest, featurise
from chartmark.models.relations.forest.model import flattened, votes
from chartmark.text import Corpus, Tokens
from tests.models.relations.toy import CLASSES, SCHEMA, answers, marked, pairs_of, toy, toy_notes

DRUG, SIGN = ("betol", "Drug"), ("dry cough", "Sign")


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    """It knows that "triggered" is a form of "provoke", and gives each verb its own grammar."""
    import spacy

    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("parser")
    rules = nlp.add_pipe("attribute_ruler")
    for word in ("provoked", "triggered"):
        rules.add([[{"LOWER": word}]], {"LEMMA": "provoke", "POS": "VERB", "DEP": "acl"})
    nlp.to_disk(folder)
    return str(folder)


def test_the_features_are_the_published_ones():
    pairs = pairs_of([marked("No", SIGN, ", but", DRUG, "and and", DRUG)])
    words = pairs.corpus.tokens.words
    bag = commonest(pairs, words)
    assert bag[0] == Tokens(["and"]).words[0]
    assert len(bag) == 3
    # Tokens, characters, punctuation; position; negation; "but"; drugs, signs; "and".
    assert featurise(pairs, words, bag)[:, :11].tolist() == [
        [2, 7, 1, 0, 0, 1, 0, 1, 0, 0, 0],
        [5, 21, 1, -1, 0, 1, 0, 1, 1, 0, 2],
        [2, 9, 0, 0, 0, 0, 0, 1, 0, 0, 2],
    ]
    ahead = pairs_of([marked(DRUG, SIGN, SIGN)])
    assert featurise(ahead, ahead.corpus.tokens.words, bag)[1, 3:5].tolist() == [0, 1]


def test_flat_trees_vote_as_the_grown_ones():
    rng = np.random.default_rng(0)
    features, classes = rng.integers(9, size=(3000, 6)).astype(np.float32), rng.choice([0, 3], 300)
    grown = RandomForestClassifier(6, min_samples_leaf=2, class_weight="balanced", random_state=0)
    trees = flattened(grown.fit(features[:300], classes), 4)
    found = votes(trees, features, 1)[0] / 6
    np.testing.assert_allclose(found[:, [0, 3]], grown.predict_proba(features), atol=1e-6)
    each = votes(trees, features, 8)[:, :, [0, 3]]
    np.testing.assert_allclose(each[7], grown.estimators_[1].predict_proba(features), atol=1e-6)


def test_the_search_fits_as_many_forests_as_published(monkeypatch):
    fit, grown = RandomForestClassifier.fit, []
    monkeypatch.setattr(RandomForestClassifier, "fit", lambda *a: grown.append(1) or fit(*a))
    model = forest.ForestRelations(CLASSES, forest.ForestOptions(trees=5, search=True), 0)
    model.fit(*toy(150))
    pairs, truth = toy(50, seed=1)
    assert len(grown) == 51
    assert (answers(model, pairs) == truth.argmax(axis=1)).all()


def test_distances_and_tags_of_a_pair():
    pairs = pairs_of([marked("So", DRUG, "gave", SIGN, "now")])
    at, sizes = tokens_of(pairs, 32)
    first, second, tags = positions(pairs, at, np.zeros(sizes[0], np.int64))
    assert (first - first[1]).tolist() == [-1, 0, 1, 2, 3, 4]
    assert (second - first[1]).tolist() == [-3, -2, -1, 0, 0, 1]
    assert tags.tolist() == [0, 1, 0, 3, 4, 0]


@pytest.mark.parametrize(("name", "options"), [("forest", {}), ("bilstm", {"units": 16})])
def test_a_parser_carries_over_to_a_new_word_and_its_lack_is_told(name, options, parser):
    chances, told = [], []
    for given in ({"parser": parser}, {}):
        model = Pipeline(SCHEMA, Recipe(None, name, relation_options=options | given))
        told.append(model.fit(Corpus(toy_notes(150, 0))).lines())
        pairs = pairs_of(
            marked("Today", DRUG, verb, "a", SIGN) for verb in ("triggered", "xxxxxxxxx")
        )
        chances.append(model.relations.probabilities(pairs)[:, CLASSES.of("causes", False)])
    assert chances[0][0] > chances[0][1] + 0.01
    assert chances[1][0] == pytest.approx(chances[1][1])
    assert told[0] == []
    assert "no spaCy model" in told[1][0]


def test_a_parser_is_never_just_any_package():
    model = Pipeline(SCHEMA, Recipe(None, "forest", relation_options={"parser": "numpy"}))
    with pytest.raises(ChartmarkError, match="no spaCy model 'numpy'"):
        model.fit(Corpus(toy_notes(5, 0)))
