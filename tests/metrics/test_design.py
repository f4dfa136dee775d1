import json

import pytest

from chartmark.core import ChartmarkError
from chartmark.metrics import design
from tests.formats.samples import NOTE, load, put, quotes


@pytest.fixture(params=["beside the text", "in meta"])
def gold(tmp_path, request):
    def read(**fields):
        fields = {"meta": fields} if request.param == "in meta" else fields
        record = json.dumps({"id": "n1", "text": NOTE.text, **fields})
        (note,), _ = load(put(tmp_path, {"gold.jsonl": record}))
        return note

    return read


@pytest.mark.parametrize("labels", [["Drug"], '["Drug"]'])
def test_labels_are_a_list_or_its_text(gold, labels):
    assert quotes(design.narrowed(NOTE, gold(sample_labels=labels))) == [("Drug", "warfarin")]


@pytest.mark.parametrize("labels", ["Drug", '"Drug"', [1], {"Drug": True}])
def test_other_labels_are_refused(gold, labels):
    with pytest.raises(ChartmarkError, match="must be as in"):
        design.narrowed(NOTE, gold(sample_labels=labels))


@pytest.mark.parametrize(
    ("flag", "random"),
    [(True, True), (" TRUE", True), (1, True), ("Yes", True), (0, False), (None, False)],
)
def test_flags_as_people_write_them(gold, flag, random):
    assert design.is_random(gold(sample_probability=0.5, sample_random=flag)) is random


def test_an_unknown_flag_is_refused(gold):
    with pytest.raises(ChartmarkError, match="true or false"):
        design.is_random(gold(sample_probability=0.5, sample_random="vero"))


def test_a_note_with_blank_fields_is_a_random_one(gold):
    assert design.is_random(gold(sample_stratum="", sample_probability=" "))


def test_names_may_be_in_any_case(gold):
    unit = design.weighed(gold(SAMPLE_STRATUM="rest ", Sample_Probability=0.25))
    assert (unit.stratum, unit.weight) == ("rest", 4)
