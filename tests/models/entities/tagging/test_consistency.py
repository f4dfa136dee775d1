import numpy as np
import pytest

from chartmark.models.entities.tagging.abbreviations import short_forms
from chartmark.models.entities.tagging.consistency import harmonise
from chartmark.text import Tokens


def harmonised(texts, *spans):
    tokens = Tokens(texts)
    sentences = tokens.bounds[:-1], tokens.bounds[1:]
    rows = harmonise(np.array(spans, float).T, tokens, *sentences, short_forms(tokens, *sentences))
    return {(first, last): probability for first, last, _, probability in rows.T.tolist()}


def test_a_name_is_repeated_through_its_own_note_only():
    spans = harmonised(["zed or Zed", "zed"], (0, 1, 0, 1.0))
    assert spans == pytest.approx({(0, 1): 0.85, (2, 3): 0.35})


def test_a_short_form_takes_after_the_name_that_it_stands_for():
    spans = harmonised(["Wilson disease (WD) so WD (XY)"], (0, 2, 0, 1.0))
    assert spans == pytest.approx({(0, 2): 1, (3, 4): 0.3, (6, 7): 0.3})


def test_a_long_span_in_a_row_of_dots_is_not_sought_at_every_dot():
    assert harmonised(["." * 3000], (0, 300, 0, 0.5)) == {(0, 300): 0.5}


def test_an_acronym_is_not_repeated_onto_a_plain_word():
    assert harmonised(["ALL in all"], (0, 1, 0, 1.0)) == pytest.approx({(0, 1): 1.0})
