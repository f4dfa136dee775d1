import pytest

import chartmark
from chartmark.distant.concepts import ConceptIndex

CLEAN = (
    "term,synonyms,concept,group,code\n"
    "apixaban,BMS-562247|apixabán,,anticoagulant,B01AF02\n"
    "Eliquis,,Apixaban,,\n"
)


def read(folder, text, encoding="utf-8"):
    (folder / "list.csv").write_bytes(text.encode(encoding))
    return chartmark.read_concepts(folder / "list.csv")


def test_synonyms_and_brands_share_a_concept_and_its_group(tmp_path):
    index = ConceptIndex(read(tmp_path, CLEAN))
    found = [index.find(text, "Drug") for text in ("ÉLIQUIS", "bms – 562247", "Apixaban")]
    assert {(c.name, c.group, c.code) for c in found} == {("apixaban", "anticoagulant", "B01AF02")}
    assert index.find("apixaban allergy", "Drug") is None


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    header, body = CLEAN.split("\n", 1)
    saved = f"My list\n\n{header.upper()}\n,,,,\n{body}".replace(",", ";").replace("\n", "\r\n")
    assert read(tmp_path, saved, "utf-8-sig") == read(tmp_path, CLEAN)


def test_a_label_tells_two_meanings_apart(tmp_path):
    index = ConceptIndex(read(tmp_path, "term,concept,label\nMS,morphine,drug\nMS,sclerosis,\n"))
    assert [index.find("ms", x).name for x in ("Drug", "Reason")] == ["morphine", "sclerosis"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("term,concept\nMS,morphine\nms,sclerosis\n", "two meanings"),
        ("a,b\nc,d\n", "no column called term"),
        ("term,group\n", "no concepts"),
        ("term,group\n,x\n", "neither a term"),
        ("term,concept_id\na,x\n", "whole number"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(chartmark.ChartmarkError, match=cause):
        read(tmp_path, text)


def test_concept_ids_as_a_data_frame_with_a_gap_writes_them(tmp_path):
    concepts = read(tmp_path, "term,concept_id\nwarfarin,1310149.0\nherbs,\n")
    assert [concept.omop_id for concept in concepts] == [1310149, None]
