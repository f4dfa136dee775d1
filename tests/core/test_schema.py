import pytest

from chartmark.core import (
    FALSE,
    TRUE,
    AttributeType,
    Document,
    Entity,
    EntityType,
    InvalidValueError,
    Relation,
    RelationType,
    Review,
    Schema,
    infer_schema,
)

A, B = EntityType("A"), EntityType("B")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"entities": (A, A)}, "label 'A' twice"),
        ({"entities": (EntityType(" "),)}, "empty entity label"),
        ({"entities": (EntityType("A", key="1"), EntityType("B", key="1"))}, "key '1' twice"),
        ({"entities": (A,), "relations": (RelationType("r", (("A", "B"),)),)}, "'B'.*lacks"),
        ({"attributes": (AttributeType("x", ("A",)),)}, "'A'.*lacks"),
    ],
)
def test_an_inconsistent_schema_is_refused(parts, message):
    with pytest.raises(InvalidValueError, match=message):
        Schema(**parts)


def test_what_types_allow():
    assert not RelationType("r", (("A", "B"),)).allows("B", "A")
    assert RelationType("r", (("A", "B"),), symmetric=True).allows("B", "A")
    assert AttributeType("x").applies_to("A")
    assert not AttributeType("x", ("B",)).applies_to("A")


@pytest.mark.parametrize(
    ("reviews", "complete"),
    [
        ((), False),
        ((Review(0, 4),), False),
        ((Review(5, 9), Review(0, 4)), True),
        ((Review(0, 9, entities=frozenset("A")),), False),
        ((Review(0, 9, entities=frozenset("AB"), relations=frozenset()),), True),
    ],
)
def test_fully_reviewed(reviews, complete):
    note = Document("n", "One. Two.\n", reviewed=reviews)
    assert Schema((A, B)).fully_reviewed(note) is complete


def test_inference():
    a = Entity("A", ((0, 1),), {"negated": TRUE, "side": "left"})
    b = Entity("B", ((2, 3),), {"negated": FALSE})
    links = (Relation("to", b, a), Relation("with", b, a, symmetric=True))

    assert infer_schema([Document("n", "a b", (a, b), links)]) == Schema(
        (A, B),
        (RelationType("to", (("B", "A"),)), RelationType("with", (("A", "B"),), symmetric=True)),
        (AttributeType("negated", ("A", "B")), AttributeType("side", ("A",), ("left",))),
    )
