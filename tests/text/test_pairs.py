from collections import Counter
from dataclasses import replace

import pytest

from chartmark.core import Judgement, LossReport, Review
from chartmark.text import (
    Corpus,
    PairClasses,
    candidate_chunks,
    candidates,
    covering_distance,
    possible_classes,
    relation_distances,
)
from tests.models.notes import SCHEMA, note, notes

CLASSES = PairClasses(SCHEMA)
TEXT = "[aspirin|Drug] [5 mg|Dose] then [rash|Sign]. Later [nausea|Sign] [x|Other]."


def possible(document, distance=0, loss=None):
    """For each pair, the labels that it may have ("" for none), or None if nothing is known."""
    rows, known = possible_classes(candidates(Corpus([document]), CLASSES, distance), loss)
    labels = [{CLASSES.labels[c] for c in row.nonzero()[0]} for row in rows]
    return [names if sure else None for names, sure in zip(labels, known, strict=True)]


@pytest.mark.parametrize(("distance", "seconds"), [(0, [1, 2]), (1, [1, 2, 3]), (4, [1, 2, 3])])
def test_schema_distance_and_note_limit_the_candidates(distance, seconds):
    pairs = candidates(Corpus([note(TEXT), note("[rash|Sign]", id="b")]), CLASSES, distance)
    assert (set(pairs.firsts), pairs.seconds.tolist()) == ({0}, seconds)


def test_chunks_add_up_to_the_whole():
    corpus = Corpus(notes(10))
    chunks, whole = list(candidate_chunks(corpus, CLASSES, 1, 7)), candidates(corpus, CLASSES, 1)
    assert len(chunks) > 5
    assert [x for chunk in chunks for x in chunk.seconds] == whole.seconds.tolist()


def test_a_class_gives_back_its_relation_in_either_direction():
    document = note(TEXT, ("dose", 1, 0), ("causes", 0, 2))
    pairs = candidates(Corpus([document]), CLASSES, 0)
    answers = possible_classes(pairs)[0].argmax(axis=1)
    assert {pairs.relation(*pair) for pair in enumerate(answers)} == set(document.relations)


@pytest.mark.parametrize(
    ("reviews", "expected"),
    [
        ([], [None, None, None]),
        ([Review(0, 39)], [{""}, {""}, {""}]),
        ([Review(0, 23), Review(23, 39)], [{""}, {""}, None]),
        ([Review(0, 11)], [None, None, None]),
        ([Review(0, 39, relations=frozenset({"dose"}))], [{""}, None, None]),
    ],
)
def test_a_pair_is_negative_only_within_one_review_for_its_label(reviews, expected):
    assert possible(note(TEXT, reviewed=tuple(reviews)), 1) == expected


def test_a_judgement_settles_its_own_pair():
    document = note(TEXT)
    drug, _, sign = document.entities[:3]
    assert possible(replace(document, judgements=(Judgement(sign, drug),))) == [None, {""}]
    other = Judgement(sign, drug, frozenset({"dose"}))
    assert possible(replace(document, judgements=(other,))) == [None, None]


def test_predicted_relations_make_nothing_known():
    assert possible(note(TEXT, ("dose", 1, 0), predicted="m")) == [None, None]


def test_relations_that_cannot_be_learned_are_counted():
    document, loss = note(TEXT, ("dose", 0, 1), ("causes", 0, 2), ("causes", 0, 3)), LossReport()
    assert possible(document, 0, loss) == [None, {"causes"}]
    assert loss.counts == {
        "relation not learned: its entities are no candidate pair": 1,
        "relation not learned: the schema does not allow it": 1,
    }
    assert relation_distances(Corpus([document])) == {0: 2, 1: 1}


@pytest.mark.parametrize(
    ("counts", "distance"), [({}, 0), ({0: 99, 3: 1}, 0), ({0: 9, 2: 1}, 2), ({1: 5, 9: 50}, 1)]
)
def test_covering_distance(counts, distance):
    assert covering_distance(Counter(counts)) == distance
