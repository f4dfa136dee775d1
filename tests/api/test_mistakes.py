from dataclasses import replace

import pytest

import chartmark
from chartmark.core import AttributeType, ChartmarkError
from tests.models.notes import SCHEMA, notes
from tests.project.projects import answer, edit, make, passage, stored

GOLD = {d.id: d for d in notes(30)}


def slipped():
    a, b, c, d, *rest = GOLD.values()
    negated = {d.entities[0]: replace(d.entities[0], attributes={"negated": "true"})}
    return [
        a.map_entities(lambda e: replace(e, label="Sign") if e == a.entities[-1] else e),
        b.map_entities(lambda e: None if e == b.entities[-1] else e),
        replace(c, relations=c.relations[:1]),
        d.map_entities(lambda e: negated.get(e, e)),
        *rest,
    ]


def test_each_kind_of_slip_is_found_and_clean_work_is_left_alone(tmp_path):
    chartmark.write(slipped(), source := tmp_path / "slips.jsonl", "jsonl")
    schema = replace(SCHEMA, attributes=(AttributeType("negated"),))
    found = chartmark.mistakes(source, schema=schema)
    assert {(m.note, m.layer, m.labelled, m.proposed) for m in found} >= {
        ("0-0", "entities", "Sign", "Drug"),
        ("0-1", "entities", None, "Drug"),
        ("0-2", "relations", None, "causes"),
        ("0-3", "attributes", "negated", None),
    }
    assert {m.note for m in found} == {"0-0", "0-1", "0-2", "0-3"}
    assert "is marked Sign, but Drug in" in next(m.reason for m in found if m.labelled == "Sign")
    assert [m.doubt for m in found] == sorted((m.doubt for m in found), reverse=True)


def test_the_queue_suggests_nothing_and_asks_about_each_once(open_bench):
    held = replace(slipped()[0], id="held", split="test", text=GOLD["0-0"].text + " End.")
    bench = open_bench([*slipped()[:3], *list(GOLD.values())[3:], held])
    project = bench.store.path
    assert {m.note for m in chartmark.mistakes(project)} == {"0-0", "0-1", "0-2"}
    while sheet := bench.next_task("mistake"):
        assert sheet.reason.split("“")[1].split("”")[0] in passage(sheet) != sheet.text
        assert not any(item.suggested for item in (*sheet.entities, *sheet.relations))
        mend = sheet.note != "0-2"
        bench.save(sheet.task, answer(sheet, GOLD[sheet.note]) if mend else edit(sheet, "confirm"))
    assert [stored(project)[id].entities for id in GOLD] == [d.entities for d in GOLD.values()]
    assert len(stored(project)["0-0"].reviewed) == 1
    assert chartmark.mistakes(project) == []


def test_one_patient_is_too_few(tmp_path):
    with pytest.raises(ChartmarkError, match="at least two patients"):
        chartmark.mistakes(make(tmp_path, notes(1)))
