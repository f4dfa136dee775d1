from dataclasses import replace

import pytest

from chartmark.active.corrections import count_corrections
from chartmark.core import FALSE, TRUE
from tests.models.notes import note

TEXT, DOSE = "[warfarin|Drug] [5 mg|Dose] daily", ("dose", 1, 0)
GOLD = note(TEXT, DOSE)


def with_attribute(value):
    return GOLD.map_entities(
        lambda e: replace(e, attributes={"negated": value}) if e.label == "Drug" else e
    )


@pytest.mark.parametrize(
    ("suggested", "edits"),
    [
        (GOLD, (0, 0, 0)),
        (GOLD.bare(), (3, 0, 0)),
        (note(TEXT), (1, 0, 0)),
        (note(TEXT, ("causes", 1, 0)), (0, 0, 1)),
        (note(TEXT, ("dose", 0, 1)), (0, 0, 1)),
        (note(TEXT, DOSE, ("causes", 1, 0)), (0, 1, 0)),
        (note("[warfarin|Drug] [5|Dose] mg daily", DOSE), (0, 0, 1)),
        (note("[warfarin|Sign] [5 mg|Dose] daily", DOSE), (0, 0, 1)),
        (note("[warfarin|Drug] [5|Dose] [mg|Dose] daily", DOSE), (0, 1, 1)),
        (note("[warfarin|Drug] [5|Sign] mg daily", DOSE), (2, 1, 0)),
        (note("[warfarin|Drug] [5 mg|Dose] [daily|Dose]", DOSE, ("dose", 2, 0)), (0, 1, 0)),
        (with_attribute(TRUE), (0, 0, 1)),
        (with_attribute(FALSE), (0, 0, 0)),
    ],
)
def test_each_edit_counts_once(suggested, edits):
    assert count_corrections(suggested, GOLD) == edits


def test_a_two_way_relation_has_no_direction_to_correct():
    two_way = replace(GOLD, relations=(replace(GOLD.relations[0], symmetric=True),))
    assert count_corrections(two_way, GOLD) == count_corrections(GOLD, two_way) == (0, 0, 0)
