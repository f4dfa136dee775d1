import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import (
    Entity,
    InvalidValueError,
    Judgement,
    Relation,
    Review,
    includes,
    merge_spans,
)

FIRST, SECOND = Entity("Drug", ((0, 4),)), Entity("Drug", ((6, 9),))
spans = st.builds(lambda start, size: (start, start + size), st.integers(0, 30), st.integers(1, 6))


def characters(ranges):
    return {index for start, end in ranges for index in range(start, end)}


@given(st.lists(spans, min_size=1))
def test_merged_spans_are_valid_fragments_of_the_same_characters(ranges):
    assert characters(Entity("A", merge_spans(ranges)).fragments) == characters(ranges)


@pytest.mark.parametrize(
    "fragments", [(), ((2, 2),), ((3, 1),), ((-1, 2),), ((0, 2), (2, 4)), ((5, 6), (0, 1))]
)
def test_bad_fragments_are_refused(fragments):
    with pytest.raises(InvalidValueError, match="Bad fragments"):
        Entity("A", fragments)


def test_an_entity_quotes_its_fragments_in_code_points():
    entity = Entity("Site", ((2, 6), (17, 20)))
    assert (entity.start, entity.end) == (2, 20)
    assert entity.quote("💊 left and right arm") == "left arm"


def test_equality_ignores_the_score_but_not_attributes():
    assert {FIRST} == {Entity("Drug", ((0, 4),), score=0.3)}
    assert Entity("Drug", ((0, 4),), {"negated": "true"}) != FIRST


def test_attributes_are_a_frozen_copy_that_reaches_a_worker():
    given = {"negated": "true"}
    entity = pickle.loads(pickle.dumps(Entity("Drug", ((0, 4),), given)))
    given.clear()

    assert entity.attributes == {"negated": "true"}
    with pytest.raises(TypeError, match="read-only"):
        entity.attributes["negated"] = "false"


def test_only_unordered_pairs_are_put_in_reading_order():
    assert Relation("r", SECOND, FIRST).head is SECOND
    assert Relation("r", SECOND, FIRST, symmetric=True).head is FIRST
    assert Judgement(SECOND, FIRST) == Judgement(FIRST, SECOND)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Entity("", ((0, 1),)), "no label"),
        (lambda: Relation("", FIRST, SECOND), "no label"),
        (lambda: Relation("r", FIRST, FIRST), "itself"),
        (lambda: Review(3, 2), "Bad reviewed range"),
    ],
)
def test_invalid_values(build, message):
    with pytest.raises(InvalidValueError, match=message):
        build()


def test_what_a_review_covers():
    assert [Review(0, 8).holds(entity) for entity in (FIRST, SECOND)] == [True, False]
    assert [includes(x, "A") for x in (None, frozenset("A"), frozenset())] == [True, True, False]
