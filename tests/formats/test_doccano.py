import json
from dataclasses import replace

import pytest

from chartmark.core import InputError
from chartmark.formats import read, write
from tests.formats.samples import NOTE, counted, load, put, quotes


def lines(*records):
    return "".join(json.dumps({"text": NOTE.text} | record) + "\n" for record in records)


def test_offsets_count_utf16_and_ids_can_be_zero(tmp_path):
    entities = [
        {"id": 0, "label": "Drug", "start_offset": 3, "end_offset": 11},
        {"id": 1, "label": "Dose", "start_offset": 12, "end_offset": 16},
    ]
    relations = [{"from_id": 1, "to_id": 0, "type": "Of"}]
    record = {"id": 0, "entities": entities, "relations": relations, "patient": "007", "ward": "4"}
    (note,), _ = load(put(tmp_path, {"a.jsonl": lines(record)}))
    assert (note.id, note.patient, dict(note.meta)) == ("0", "007", {"ward": "4"})
    assert note.entities == NOTE.entities
    assert note.relations[0].head.label == "Dose"


def test_notes_nobody_opened_are_unannotated_and_lose_to_any_work(tmp_path):
    ann = lines({"id": 1, "label": []}, {"id": 2, "label": [[3, 11, "Drug"]]})
    bob = lines({"id": 1, "label": [], "Comments": []}, {"id": 2, "label": []})
    notes, loss = load(put(tmp_path, {"ann.jsonl": ann, "bob.jsonl": bob}))
    assert {note.id: note.annotated for note in notes} == {"1": False, "2": True}
    assert counted(loss, "set aside") == 2


def test_predictions_stay_predicted_until_somebody_changes_them(tmp_path):
    write([replace(NOTE, reviewed=(), predicted="fast")], tmp_path / "out.jsonl", "doccano")
    record = json.loads((tmp_path / "out.jsonl").read_bytes())
    assert record["entities"][0]["start_offset"] == 3
    renumbered = [entity | {"id": entity["id"] + 50} for entity in reversed(record["entities"])]
    back = lines(record | {"entities": renumbered}, record | {"id": 2, "entities": renumbered[1:]})
    notes, _ = load(put(tmp_path / "back", {"all.jsonl": back}))
    assert [(note.predicted, note.annotated) for note in notes] == [("fast", False), (None, True)]


def test_a_bad_note_is_located_and_need_not_stop_the_rest(tmp_path):
    put(tmp_path, {"a.jsonl": lines({"label": [[1, 11, "Drug"]]}, {"label": [[3, 11, "Drug"]]})})
    with pytest.raises(InputError, match=r"a\.jsonl:1: .*inside a character"):
        load(tmp_path)
    failures = []
    (note,) = read(tmp_path, on_failure=failures.append)
    assert (quotes(note), len(failures)) == ([("Drug", "warfarin")], 1)
