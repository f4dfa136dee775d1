import json
from dataclasses import replace

import pytest

from chartmark.core import InputError, Relation
from chartmark.formats import write
from tests.formats.samples import DOSE, DRUG, NOTE, counted, load, put, round_trip


def region(entity, shift=0):
    value = {"start": entity.start + shift, "end": entity.end + shift, "labels": [entity.label]}
    return {
        "id": entity.label,
        "type": "labels",
        "value": value | {"text": entity.quote(NOTE.text)},
    }


def task(tmp_path, **keys):
    content = json.dumps([{"id": 7, "data": {"report": NOTE.text}, **keys}])
    (note,), loss = load(put(tmp_path, {"a.json": content}))
    return note, loss


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", (DRUG, DOSE, False)), ("left", (DOSE, DRUG, False)), ("bi", (DRUG, DOSE, True))],
)
def test_direction(direction, expected, tmp_path):
    link = {"type": "relation", "from_id": "Drug", "to_id": "Dose", "direction": direction}
    note, _ = task(tmp_path, annotations=[{"result": [link, region(DRUG), region(DOSE)]}])
    assert note.relations == (Relation("Related", *expected),)


def test_cancelled_work_drafts_and_predictions_are_not_gold(tmp_path):
    work = {"result": [region(DRUG)]}
    unfinished = {"annotations": [work | {"was_cancelled": True}], "drafts": [work]}
    note, loss = task(tmp_path, **unfinished, predictions=[9])
    assert (note.entities, note.reviewed, counted(loss, "skipped")) == ((), (), 3)
    note, _ = task(tmp_path, **unfinished, predictions=[work | {"model_version": "m"}])
    assert (note.entities, note.predicted) == ((DRUG,), "m")


@pytest.mark.parametrize(("truth", "kept"), [(True, DRUG), (False, DOSE)])
def test_ground_truth_wins_and_then_the_latest(truth, kept, tmp_path):
    late = {"result": [region(DOSE)], "updated_at": "2024-02"}
    early = {"result": [region(DRUG)], "updated_at": "2024-01", "ground_truth": truth}
    note, loss = task(tmp_path, annotations=[late, early])
    assert (note.entities, counted(loss, "set aside")) == ((kept,), 1)


def test_quotes_settle_old_utf16_offsets_and_refuse_others(tmp_path):
    note, loss = task(tmp_path, annotations=[{"result": [region(DRUG, 1)]}])
    assert (note.entities, counted(loss, "UTF-16")) == ((DRUG,), 1)
    with pytest.raises(InputError, match="not the text quoted"):
        task(tmp_path, annotations=[{"result": [region(DRUG, 3)]}])


def test_predictions_are_written_as_predictions(tmp_path):
    write([replace(NOTE, reviewed=(), predicted="fast")], tmp_path / "a", "label-studio")
    (written,) = json.loads((tmp_path / "a").read_bytes())
    assert "annotations" not in written
    assert written["predictions"][0]["model_version"] == "fast"


def test_no_ordered_pair_is_written_twice(tmp_path):
    relations = [Relation(label, DRUG, DOSE, label == "A") for label in "ABC"]
    note = replace(NOTE, relations=tuple(relations))
    assert round_trip([note], tmp_path / "a", "label-studio")[0] == [note]
    results = json.loads((tmp_path / "a").read_bytes())[0]["annotations"][0]["result"]
    assert [(r["from_id"], r["labels"]) for r in results[2:]] == [("T1", ["A"]), ("T2", ["B", "C"])]


def test_choices_of_a_region_are_its_attributes(tmp_path):
    choice = {"id": "Drug", "type": "choices", "from_name": "Negated"}
    results = [choice | {"value": {"choices": ["False"]}}, region(DRUG)]
    note, _ = task(tmp_path, annotations=[{"result": results}])
    assert note.entities[0].attributes == {"Negated": "false"}


def test_a_cut_export_is_reported(tmp_path):
    put(tmp_path, {"a.json": '[{"annotations": [{"completed_by": 1', "b.txt": "warfarin"})
    with pytest.raises(InputError, match="not valid JSON"):
        load(tmp_path)


@pytest.mark.parametrize(
    "path", ["/data/upload/2/ab-my note.txt", "/data/local-files/?d=a.txt", "s3://ward/notes/1"]
)
def test_a_task_that_holds_a_path_is_refused(tmp_path, path):
    put(tmp_path, {"a.json": json.dumps([{"data": {"text": path}, "annotations": []}])})
    with pytest.raises(InputError, match="holds a path"):
        load(tmp_path)
