import pickle
from dataclasses import replace

import pytest

from chartmark.core import (
    MAX_NOTE_LENGTH,
    Document,
    Entity,
    InvalidValueError,
    Judgement,
    Relation,
    Review,
)

TEXT = "warfarin 5 mg"
DRUG, DOSE = Entity("Drug", ((0, 8),)), Entity("Dose", ((9, 13),))
LINK = Relation("of", DOSE, DRUG)
NOTE = Document("n", TEXT, (DOSE, DRUG), (LINK,), judgements=(Judgement(DOSE, DRUG),), patient="p")


def test_a_note_is_an_ordered_value_that_hides_its_text():
    assert NOTE.entities == (DRUG, DOSE)
    assert {pickle.loads(pickle.dumps(NOTE))} == {NOTE}
    assert "warfarin" not in repr(NOTE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": ""}, "no id"),
        ({"text": "x" * (MAX_NOTE_LENGTH + 1)}, "over the limit"),
        ({"text": "warfarin"}, "ends at 13"),
        ({"split": "dev"}, "unknown split"),
        ({"predicted": "model"}, "both as predicted and as reviewed"),
        ({"reviewed": (Review(0, 14),)}, "reviewed range past"),
        ({"sentences": ((0, 9), (8, 13))}, "sentence at 8-13"),
        ({"entities": (DRUG, DOSE, replace(DRUG, code="x"))}, "same entity twice"),
        ({"entities": (DRUG,)}, "does not hold"),
        ({"entities": (DRUG, replace(DOSE, code="x"))}, "does not hold"),
        ({"relations": (LINK, LINK)}, "same relation twice"),
    ],
)
def test_faults_are_named_without_the_words(change, message):
    with pytest.raises(InvalidValueError, match=message) as error:
        replace(NOTE, **change)
    assert "warfarin" not in str(error.value)


def test_suggested_confirmed_and_confirmed_empty():
    raw, suggested = Document("n", TEXT), Document("n", TEXT, (DRUG,), predicted="model")

    assert not raw.annotated
    assert not suggested.annotated
    assert raw.confirmed().annotated
    assert suggested.confirmed() == Document("n", TEXT, (DRUG,), reviewed=(Review(0, 13),))


def test_bare_keeps_only_the_note():
    assert NOTE.confirmed().bare() == Document("n", TEXT, patient="p")


def test_links_follow_changed_entities():
    changed = NOTE.map_entities(lambda entity: replace(entity, label="X"))
    first, second = changed.entities

    assert changed.relations == (Relation("of", second, first),)
    assert changed.judgements == (Judgement(first, second),)


@pytest.mark.parametrize("change", [lambda e: e if e is DRUG else None, lambda e: DRUG])
def test_links_go_with_dropped_or_merged_entities(change):
    assert NOTE.map_entities(change) == Document("n", TEXT, (DRUG,), patient="p")
