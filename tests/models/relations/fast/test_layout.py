import numpy as np
import pytest

from chartmark.models.hashed.codes import MOST_FEATURES
from chartmark.models.relations.fast.features import featurise
from chartmark.models.relations.fast.layout import lay_out
from chartmark.models.relations.fast.lists import list_words
from chartmark.text import Tokens
from tests.models.relations.toy import marked, pairs_of

A, B, C = ("alpham", "Drug"), ("betol", "Drug"), ("gammex", "Drug")


def words(text):
    return Tokens([text]).words


def test_list_words_come_from_the_data():
    notes = [marked(A, ",", B, "und", C), marked(A, ",", B, ", oder", C), marked(A, "hemmt", B)]
    pairs = pairs_of([*notes * 3, marked(A, ",", B, "hemmen", C)])
    assert set(list_words(pairs.corpus, pairs.types)) == set(words("und oder"))


@pytest.mark.parametrize(
    ("parts", "items"),
    [
        ((A, ",", B, "und", C), [0, 0, 0]),
        ((A, "und", B, "hemmen", C), [0, 0, 2]),
        ((A, ", grüner Tee,", B), [0, 0]),
        ((A, "( etwa", B, ") hemmt", C), [0, 0, 2]),
        ((A, "( nie geschlossen", B), [0, 4]),
        ((A, "\n\n,", B), [0, 2]),
    ],
)
def test_a_list_is_one_item(parts, items):
    pairs = pairs_of([marked(*parts)])
    assert lay_out(pairs.corpus, pairs.types, words("und")).items.tolist() == items


def test_features_fit_their_buffer_when_every_window_is_full():
    # The compiled loops do not check bounds.
    name, filler = ("one two three four five six seven", "Drug"), "word " * 40
    pairs = pairs_of([marked(filler, *[name, "word"] * 6, filler, *[name, "word"] * 6, filler)])
    layout = lay_out(pairs.corpus, pairs.types, words(""))
    most = np.diff(featurise(layout, pairs.firsts, pairs.seconds).bounds).max()
    assert 300 < most < 0.8 * MOST_FEATURES
