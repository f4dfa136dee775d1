from dataclasses import replace

import pytest

import chartmark
from chartmark.core import ChartmarkError, Document, EntityType, Review, Schema
from chartmark.store import Store, history
from tests.models.notes import SCHEMA, note, notes
from tests.project.projects import add, bare, edit, make, relabel, rows, stored, suggested


def visits(count):
    return [Document(f"n{n}", "Seen.", patient=f"p{n % 100}") for n in range(count)]


def annotations(documents):
    return {d.id: (d.text, d.entities, d.relations) for d in documents}


def test_the_same_import_twice_changes_nothing(tmp_path):
    project = make(tmp_path, notes(3))
    with Store(project) as store, store.reading() as db:
        before = stored(project), history.last_lesson(db)
    again = add(project, notes(3))
    assert (again.added, again.present, again.annotated, again.loss.lines()) == (0, 3, 0, [])
    with Store(project) as store, store.reading() as db:
        assert (stored(project), history.last_lesson(db)) == before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"warfarin', "jsonl:3"),
        ('{"id": "old", "text": "warfarin"}', "with other text"),
        ('{"id": "old", "text": "x", "patient": "q"}', "another patient"),
        ('{"id": "c", "text": "x", "patient": "p", "split": "test"}', "stays in one split"),
        ('{"id": "0-0", "text": "warfarin"}', "0-0"),
    ],
)
def test_a_bad_row_halfway_leaves_nothing(tmp_path, row, message):
    project = make(tmp_path, [Document("old", "x", patient="p")], schema=None)
    source = tmp_path / "bad.jsonl"
    chartmark.write(notes(2), source, "jsonl")
    source.write_bytes(source.read_bytes() + row.encode() + b'\n{"id": "z", "text": "x"}\n')
    with pytest.raises(ChartmarkError, match=message) as caught:
        chartmark.import_notes(project, source)
    assert "warfarin" not in str(caught.value)
    assert list(stored(project)) == ["old"]
    assert chartmark.status(project).entities == {}


def test_jsonl_comes_back_as_it_went_in(tmp_path):
    odd = note("😀\r\nA\0b [warfarin|Drug]\r\n[5 mg|Dose] e\u0301", ("dose", 1, 0), id="ü/😀")
    odd = replace(odd, patient="7", meta={"ward": "B"}, sentences=((0, 16),), split="train")
    partial = replace(next(notes(1)), reviewed=(), split="validation")
    originals = [odd.confirmed(), partial, Document("empty", "", split="test")]
    chartmark.export(make(tmp_path, originals), tmp_path / "out.jsonl")
    back = list(chartmark.read(tmp_path / "out.jsonl"))
    assert [replace(d, reviewed=()) for d in back] == [replace(d, reviewed=()) for d in originals]
    assert [SCHEMA.fully_reviewed(d) for d in back] == [True, False, False]
    assert list(stored(make(tmp_path / "again", back)).values()) == back


def test_a_patient_has_one_split_whatever_the_order(tmp_path):
    def splits(project):
        return sorted({(d.patient, d.split) for d in chartmark.read(project)})

    first = make(tmp_path / "a", visits(300), test_share=0.2)
    second = make(tmp_path / "b", visits(300)[:149:-1], test_share=0.2)
    add(second, visits(150), test_share=0.5)
    assert splits(first) == splits(second)
    assert len(splits(first)) == 100
    assert 10 <= [split for _, split in splits(first)].count("test") <= 30


def test_given_splits_are_kept_and_a_share_of_zero_holds_nothing_else_out(tmp_path):
    project = make(tmp_path, test_share=0.5)
    given = Document("last", "Seen.", patient="p1", split="test")
    assert add(project, [*visits(100), given], test_share=0).splits == {"train": 99, "test": 2}


@pytest.mark.parametrize("predicted", [False, True])
@pytest.mark.parametrize("unit", ["passage", "note"])
def test_another_systems_output_is_suggested_and_never_gold(open_bench, predicted, unit):
    bench, gold = open_bench(), note("Took [warfarin|Drug] [5 mg|Dose].", ("dose", 1, 0))
    gold = replace(gold, predicted="other") if predicted else gold.confirmed()
    project, kind = bench.store.path, "annotations" if predicted else "suggestions"
    result = add(project, [gold, replace(gold, id="held", split="test")], kind=kind)
    assert (result.annotated, result.suggested) == (0, 1)
    assert "blind" in result.loss.lines()[0]
    sheet = bench.next_task(unit)
    assert suggested(sheet) == [("warfarin", "Drug"), ("5 mg", "Dose")]
    assert [link.suggested for link in sheet.relations] == [True]
    bench.save(sheet.task, edit(sheet))
    assert not any(d.entities or d.reviewed for d in chartmark.read(project))
    assert not bench.open_note("held").entities


def test_an_import_does_not_replace_the_projects_own_work(tmp_path):
    own = note("Took [warfarin|Drug].").confirmed()
    project = make(tmp_path, [own])
    result = add(project, [note("[Took|Sign] warfarin.").confirmed()])
    assert "has its own" in result.loss.lines()[0]
    assert stored(project)["note"].entities == own.entities


def test_imported_annotations_have_an_author(tmp_path):
    project = make(tmp_path, bare(notes(2)))
    add(project, notes(2), author="kim")
    with Store(project) as store:
        assert rows(store, "SELECT DISTINCT author, confirmed FROM annotations") == [("kim", 1)]


WIDER = replace(SCHEMA, entities=(*SCHEMA.entities, EntityType("Test")))


@pytest.mark.parametrize("schema", [None, SCHEMA, "medication"])
@pytest.mark.parametrize("linked", [True, False])
def test_brat_comes_back_with_its_annotations(tmp_path, schema, linked):
    gold = [d if linked else replace(d, relations=()) for d in notes(3)]
    chartmark.write(gold, tmp_path / "in", "brat")
    project = make(tmp_path, schema=schema)
    chartmark.import_notes(project, tmp_path / "in")
    chartmark.export(project, tmp_path / "out", "brat")
    assert annotations(chartmark.read(tmp_path / "out")) == annotations(gold)


def test_a_project_gives_the_same_pairs_as_its_notes(tmp_path):
    chartmark.write(notes(3), tmp_path / "notes.tsv", "pairs-tsv")
    chartmark.export(make(tmp_path, notes(3)), tmp_path / "project.tsv", "pairs-tsv")
    assert any(note.relations for note in chartmark.read(tmp_path / "project.tsv"))
    assert (tmp_path / "project.tsv").read_bytes() == (tmp_path / "notes.tsv").read_bytes()


def test_brat_leaves_out_a_new_label_until_a_whole_note_has_been_read_for_it(open_bench, tmp_path):
    bench = open_bench(notes(3))
    relabel(bench.store, WIDER)
    written = chartmark.export(bench.store.path, tmp_path / "a", "brat")
    assert annotations(chartmark.read(tmp_path / "a")) == annotations(notes(3))
    assert "no whole note was reviewed for it (Test)" in written.loss.lines()[0]
    assert not any(WIDER.fully_reviewed(d) for d in chartmark.read(tmp_path / "a"))

    sheet = bench.open_note("0-1")
    bench.save(sheet.task, edit(sheet, "confirm"))
    written = chartmark.export(bench.store.path, tmp_path / "b", "brat")
    assert [d.id for d in chartmark.read(tmp_path / "b") if d.annotated] == ["0-1"]
    assert "2 x note not yet reviewed for Test" in "\n".join(written.loss.lines())


def test_brat_holds_no_retired_label_and_no_half_read_note(open_bench, tmp_path):
    whole, half = notes(2)
    bench = open_bench([whole, replace(half, reviewed=(Review(0, 30),))])
    relabel(bench.store, Schema(SCHEMA.entities[:2], SCHEMA.relations[:1]))
    written = chartmark.export(bench.store.path, tmp_path / "out", "brat")
    labels = [{e.label for e in d.entities} for d in chartmark.read(tmp_path / "out")]
    assert labels == [{"Drug", "Dose"}, set()]
    assert all(word in str(written.loss.lines()) for word in ("retired", "not fully reviewed"))


def test_a_label_that_the_source_never_uses_is_unknown_in_it(tmp_path):
    drugs = [d.map_entities(lambda e: e if e.label == "Drug" else None) for d in notes(2)]
    reviews = [review for d in stored(make(tmp_path, drugs)).values() for review in d.reviewed]
    assert {(r.entities, r.relations) for r in reviews} == {(frozenset({"Drug"}), frozenset())}


def test_a_table_with_only_a_header_is_refused(tmp_path):
    chartmark.init(tmp_path / "study")
    (tmp_path / "notes.csv").write_bytes(b"id,text\n")
    with pytest.raises(chartmark.ChartmarkError, match="holds no notes"):
        chartmark.import_notes(tmp_path / "study", tmp_path / "notes.csv")
