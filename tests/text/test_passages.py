import pytest

from chartmark.core import Document
from chartmark.text import Corpus, Tokens
from chartmark.text.passages import fingerprints, passages


@pytest.mark.parametrize(("distance", "bounds"), [(0, [0, 8, 14, 20, 21]), (2, [0, 14, 20, 21])])
def test_a_passage_spans_the_distance_and_stays_in_its_note(distance, bounds):
    text = "Plan:\nWe stop it all now. We start it all again. We see her next week."
    corpus = Corpus([Document("a", text), Document("b", ""), Document("c", "Well")])
    assert passages(corpus, distance).tolist() == bounds


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("RASH  on warfarin, 5 mg.", True),
        ("no rash on warfarin 5 mg", False),
        ("rash on warfarin 50 mg", False),
        ("rash on warfarin .5 mg", False),
        ("rash on heparin 5 mg", False),
    ],
)
def test_fingerprints_ignore_only_what_carries_no_meaning(other, same):
    tokens = Tokens(["rash on warfarin 5 mg", other])
    first, second = fingerprints(tokens, tokens.bounds[:-1], tokens.bounds[1:])
    assert (first == second) == same
