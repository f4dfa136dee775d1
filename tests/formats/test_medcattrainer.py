import json

import pytest

from chartmark.core import InputError, Schema
from tests.formats.samples import NOTE, counted, load, put

DRUG = {"id": 1, "cui": "C1", "start": 2, "end": 10, "value": "warfarin", "validated": True}
DOSE = {"id": 2, "cui": "C2", "start": 11, "end": 15, "value": "5 mg", "validated": True}


def export(tmp_path, *versions):
    link = {"start_entity": 2, "end_entity": 1, "relation": "Of"}
    note = {"name": "n", "text": NOTE.text, "relations": [link]}
    projects = [{"documents": [note | {"annotations": concepts}]} for concepts in versions]
    (note,), loss = load(put(tmp_path, {"a.json": json.dumps({"projects": projects})}))
    return note, loss


def test_codes_meta_annotations_and_relations(tmp_path):
    tasks = {"Status": {"value": "Past"}, "Subject": {"value": "Other", "validated": False}}
    note, _ = export(tmp_path, [DRUG | {"meta_anns": tasks}, DOSE])
    assert [(e.code, dict(e.attributes)) for e in note.entities] == [
        ("C1", {"Status": "Past"}),
        ("C2", {}),
    ]
    assert note.relations[0].head.code == "C2"
    assert note.reviewed[0].attributes == frozenset()


@pytest.mark.parametrize(
    "flag", [{"deleted": True}, {"killed": True}, {"irrelevant": True}, {"validated": False}]
)
def test_rejected_and_unreviewed_concepts_are_not_gold(flag, tmp_path):
    note, loss = export(tmp_path, [DRUG, DOSE | flag])
    assert ([e.code for e in note.entities], note.relations) == (["C1"], ())
    assert counted(loss, "skipped") == 2
    assert Schema().fully_reviewed(note) == ("validated" not in flag)


def test_a_note_with_only_predictions_is_predicted_and_loses_to_confirmed_work(tmp_path):
    waiting = [DRUG | {"validated": False}]
    assert export(tmp_path, waiting)[0].predicted == "medcat"
    assert export(tmp_path, [DOSE], waiting)[0].entities[0].code == "C2"


def test_a_short_end_is_reported_and_a_shift_refused(tmp_path):
    note, loss = export(tmp_path, [DRUG | {"end": 9}])
    assert (note.entities[0].end, counted(loss, "kept at its offsets")) == (9, 1)
    with pytest.raises(InputError, match="UTF-16"):
        export(tmp_path, [DRUG | {"start": 3, "end": 11}])
