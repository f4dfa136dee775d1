from dataclasses import replace

from chartmark import Judgement, Relation, Review
from tests.analysis.notes import CLEAR, entity, pick, predicted, tables

TEXT = "Aspirin gave a rash. Takes insulin glargine."
ASPIRIN = entity(TEXT, "Aspirin", score=0.9, **CLEAR)
RASH = entity(TEXT, "rash", "ADE", score=0.8, **CLEAR | {"negated": "true"})
INSULIN = entity(TEXT, "insulin", score=0.7, **CLEAR)
MODEL = predicted(
    "n", TEXT, ASPIRIN, RASH, INSULIN, relations=(Relation("ADE-Drug", RASH, ASPIRIN),)
)
DRAWN = entity(TEXT, "Aspirin"), entity(TEXT, "rash", "ADE")
NONE = frozenset()


def merged(folder, **work):
    return tables(folder, [(replace(MODEL.bare(), **work), MODEL)])


def test_a_review_rejects_predictions_inside_it_only(tmp_path):
    found = merged(tmp_path, entities=DRAWN[:1], reviewed=(Review(0, 20),))
    assert pick(found["mentions"], "text", "source", "confidence", "model") == [
        ("Aspirin", "confirmed", "", ""),
        ("insulin", "predicted", "0.7", "v1"),
    ]
    assert found["relations"] == []
    assert found["notes"][0]["source"] == "partly confirmed"


def test_a_review_settles_only_its_labels(tmp_path):
    found = merged(tmp_path, reviewed=(Review(0, len(TEXT), frozenset({"Drug"})),))
    assert pick(found["mentions"], "text", "assertion") == [("rash", "negated")]


def test_the_model_supplies_the_attributes_and_links_that_nobody_reviewed(tmp_path):
    found = merged(tmp_path, entities=DRAWN, reviewed=(Review(0, len(TEXT), None, NONE, NONE),))
    assert pick(found["mentions"], "assertion", "source")[1] == ("negated", "partly confirmed")
    assert pick(found["relations"], "source") == [("predicted",)]


def test_reviewed_attributes_prevail(tmp_path):
    found = merged(tmp_path, entities=DRAWN, reviewed=(Review(0, len(TEXT), None, NONE),))
    assert pick(found["mentions"], "assertion", "source")[1] == ("affirmed", "confirmed")
    assert pick(found["heads"], "ADE", "source") == [("rash", "partly confirmed")]


def test_a_judgement_removes_a_predicted_link(tmp_path):
    assert merged(tmp_path, entities=DRAWN, judgements=(Judgement(*DRAWN),))["relations"] == []


def test_a_redrawn_mention_appears_once(tmp_path):
    found = merged(tmp_path, entities=(entity(TEXT, "insulin glargine"),))
    assert pick(found["mentions"], "text", "assertion")[2:] == [
        ("insulin glargine", "not assessed")
    ]


def test_links_that_nobody_looked_for_are_not_blank(tmp_path):
    note = replace(MODEL.bare(), entities=DRAWN, reviewed=(Review(0, len(TEXT), None, NONE),))
    assert tables(tmp_path, [note])["heads"][0]["ADE"] == "not assessed"
