from dataclasses import replace

from chartmark.active.examples import Task
from chartmark.core import Document, Entity, Judgement, Review
from chartmark.simulation.oracle import Oracle
from tests.models.notes import note

GOLD = note(
    "[aspirin|Drug] [5 mg|Dose]. [digoxin|Drug] [rash|Sign].",
    ("dose", 1, 0),
    ("causes", 0, 3),
    ("causes", 2, 3),
).confirmed()


def test_a_passage_reveals_only_what_lies_in_it():
    oracle = Oracle([GOLD], given_entities=False)
    assert oracle.known == {"note": GOLD.bare()}
    (first,) = oracle.answer([Task("note", 0, 13)])
    assert (first.entities, first.reviewed) == (GOLD.entities[:2], (Review(0, 13),))
    assert [relation.label for relation in first.relations] == ["dose"]
    (both,) = oracle.answer([Task("note", 14, 27)])
    assert (both.entities, both.relations) == (GOLD.entities, GOLD.relations[1:])


def test_a_pair_reveals_only_its_own_relation():
    oracle, pair = Oracle([GOLD], given_entities=True), GOLD.entities[:2]
    assert oracle.known == {"note": replace(GOLD, relations=(), reviewed=())}
    (known,) = oracle.answer([Task("note", 0, 27, pair)])
    assert (known.reviewed, known.judgements) == ((), (Judgement(*pair),))
    assert [relation.label for relation in known.relations] == ["dose"]


def test_no_entity_is_left_half_inside_confirmed_text():
    entities = tuple(Entity("A", (span,)) for span in [(2, 7), (6, 11), (12, 13)])
    oracle = Oracle([Document("a", "a b c d e f g", entities).confirmed()], given_entities=False)
    (known,) = oracle.answer([Task("a", 0, 3)])
    assert (known.entities, known.reviewed) == (entities[:2], (Review(0, 11),))
