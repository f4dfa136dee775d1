from dataclasses import replace

import pytest

import chartmark
from chartmark.core import ChartmarkError
from chartmark.core.schema_file import schema_from_record
from chartmark.project.configuration import SettingsChange, change_settings
from tests.models.notes import SCHEMA, note, notes
from tests.project.projects import answer, bare, edit, mark, relabel, stored, work_through
from tests.project.teams import enrol

KINDS = {
    "flagged": (20, "Later [aspirin|Drug] provoked a [rash|Sign] at home."),
    "keyword": (30, "It was [itchy|Sign], we heard."),
    "rest": (150, "We started [warfarin|Drug] on the ward."),
}
GOLD = {
    f"{kind}{n}": note(text, id=f"{kind}{n}", patient=f"{kind}{n}", split="test").confirmed()
    for kind, (count, text) in KINDS.items()
    for n in range(count)
}


@pytest.fixture
def bench(open_bench):
    bench = open_bench([*notes(20), *bare(GOLD.values())])
    chartmark.sample(bench.store.path, ["Sign"], keywords=["itch"], size=50)
    return bench


def work(bench, queue, count):
    for _ in range(count):
        sheet = bench.next_task(queue)
        schema = schema_from_record(sheet.labels) if sheet.labels else SCHEMA
        bench.save(sheet.task, answer(sheet, schema.restrict(GOLD[sheet.note])))


def test_a_sample_is_reviewed_blind_for_its_labels_and_weighted_back(bench, tmp_path):
    project = bench.store.path
    strata = chartmark.sample(project).strata
    assert [s.notes for s in strata] == [20, 30, 150]
    assert sum(s.drawn for s in strata) == 50
    sheet = bench.next_task("sample")
    assert (sheet.blind, sheet.entities, sheet.labels["entities"]) == (
        True,
        [],
        [{"name": "Sign"}],
    )
    with pytest.raises(ChartmarkError, match="no entity label 'Drug'"):
        bench.save(sheet.task, edit(sheet, entities=[mark(sheet, sheet.text[:2], "Drug")]))
    work(bench, "sample", 50)
    assert bench.next_task("sample") is None

    found = chartmark.evaluate(project, tables=chartmark.WriteOptions())
    assert (found.weighted_back, list(found.entities.labels)) == (True, ["Sign"])
    assert found.entities.micro.recall == pytest.approx(20 / 50)
    assert found.tables["notes"]["Sign"].prevalence.value == pytest.approx(50 / 200)
    assert list(found.tables) == ["notes"]

    chartmark.export(project, tmp_path / "gold.jsonl")
    chartmark.train(project, tmp_path / "model")
    chartmark.extract(tmp_path / "model", project, tmp_path / "found.jsonl")
    again = chartmark.evaluate(tmp_path / "gold.jsonl", tmp_path / "found.jsonl")
    assert again.entities.micro.recall == pytest.approx(20 / 50)
    chances = {d.meta.get("sample_probability") for d in stored(project).values()}
    assert chances == {None, *(repr(s.drawn / s.notes) for s in strata)}


def test_a_sample_can_be_scored_midway_but_not_with_a_stratum_unread(bench):
    work(bench, "sample", 2)
    with pytest.raises(ChartmarkError, match="nothing to score"):
        chartmark.evaluate(bench.store.path)
    work(bench, "sample", 6)
    assert chartmark.evaluate(bench.store.path).entities.micro.recall == pytest.approx(20 / 50)


def test_sampled_notes_do_not_bias_the_random_test_set(bench, tmp_path):
    project = bench.store.path
    work(bench, "sample", 50)
    work(bench, "test", 30)
    found = chartmark.evaluate(project)
    assert (len(found.notes), len(found.sample.notes)) == (30, 50)
    assert sum(counts.id.startswith("rest") for counts in found.notes) > 15
    chartmark.sample(project, ["Dose"])
    assert chartmark.evaluate(project).notes == found.notes


def test_a_sample_follows_a_renamed_label(bench):
    work(bench, "sample", 10)
    schema = chartmark.Schema(
        tuple(replace(e, name=e.name.replace("Sign", "ADE")) for e in SCHEMA.entities)
    )
    relabel(bench.store, schema, entities={"Sign": "ADE"})
    found = chartmark.sample(bench.store.path)
    assert (found.labels, sum(s.reviewed for s in found.strata)) == (["ADE"], 10)
    assert bench.next_task("sample").labels["entities"] == [{"name": "ADE"}]


def test_a_note_that_waits_for_a_second_person_is_named_and_hides_no_other(bench):
    project = bench.store.path
    enrol(project, ann="annotator", bob="reviewer")
    work(bench, "test", 3)
    with pytest.raises(ChartmarkError, match="wait for a second annotator: 3"):
        chartmark.evaluate(project)
    change_settings(bench.store, SettingsChange(calibration=0, double_share=0), "bob")
    work(bench, "sample", 47)
    found = chartmark.sample(project)
    assert sum(stratum.reviewed for stratum in found.strata) == 47
    assert [(w.by, w.needs, w.people) for w in found.waiting] == [
        (["ann"], "a second annotator", ["bob"])
    ] * 3
    assert len(chartmark.evaluate(project).notes) == 47
    work(bench.by("bob"), "test", 3)
    assert (chartmark.sample(project).waiting, len(chartmark.evaluate(project).sample.notes)) == (
        [],
        50,
    )


def test_a_note_that_the_random_draw_skipped_does_not_join_it_by_way_of_the_sample(bench):
    bench.save((sheet := bench.next_task("test")).task, edit(sheet, "skip"))
    work(bench, "test", 2)
    work(bench, "sample", 48)
    found = chartmark.evaluate(bench.store.path)
    assert (len(found.notes), len(found.sample.notes)) == (2, 50)


def test_a_sample_for_a_relation_scores_that_by_note(open_bench):
    caused = note(KINDS["flagged"][1], ("causes", 0, 1))
    gold = {
        id: replace(d, relations=caused.relations * ("flagged" in id)) for id, d in GOLD.items()
    }
    bench = open_bench([*notes(20), *bare(gold.values())])
    chartmark.sample(bench.store.path, ["causes"], size=40)
    work_through(bench, gold.values(), "sample")
    columns = chartmark.evaluate(bench.store.path, tables=chartmark.WriteOptions()).tables["notes"]
    assert next(iter(columns)) == "causes"
    assert columns["causes"].prevalence.value == pytest.approx(20 / 200)
    assert columns["causes"].sensitivity.value == 1
