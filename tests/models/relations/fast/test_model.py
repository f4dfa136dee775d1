import numpy as np

from chartmark.models.relations.fast import model as module
from chartmark.models.relations.fast.model import FastRelationOptions, FastRelations
from tests.models.relations.toy import CLASSES, answers, marked, pairs_of, toy


def fitted(pairs, possible):
    model = FastRelations(CLASSES, FastRelationOptions(), 0)
    model.fit(pairs, possible)
    return model


def test_a_relation_reaches_every_member_of_a_list():
    signs = [("rash", "Sign"), ",", ("fever", "Sign"), ",", ("itch", "Sign")]
    pairs = pairs_of([marked("Today", ("betol", "Drug"), "provoked a", *signs, ".")])
    assert answers(fitted(*toy(200)), pairs).tolist() == [CLASSES.of("causes", False)] * 3


def test_a_pool_too_large_to_cache_gives_the_same_model(monkeypatch):
    def probabilities():
        pairs, possible = toy(200)
        rows = np.arange(0, 200, 3)
        return fitted(pairs.take(rows), possible[rows]).probabilities(pairs)

    cached = probabilities()
    monkeypatch.setattr(module, "_MOST_CACHED", 10)
    monkeypatch.setattr(module, "BLOCK", 64)
    np.testing.assert_array_equal(probabilities(), cached)


def test_later_steps_do_not_featurise_again(monkeypatch):
    pairs, possible = toy(100)
    fitted(pairs.take(np.arange(20)), possible[:20])
    monkeypatch.delattr(module, "featurise")
    assert (answers(fitted(pairs, possible), pairs) == possible.argmax(axis=1)).all()
