"""Correcting an import, undoing one, and starting a project from another's exports."""

from dataclasses import replace

import pytest

import chartmark
from chartmark import ChartmarkError, ReadOptions
from chartmark.core import Document
from chartmark.project.configuration import SettingsChange, change_settings, view_project
from chartmark.project.current_model import give_model
from chartmark.project.import_corrections import OtherDetailsError
from chartmark.project.model_archives import load_live
from chartmark.store import Store
from chartmark.workbench.transfer.downloads import corpus_file
from tests.models.notes import SCHEMA, note, notes
from tests.project.projects import add, config, edit, make, mark, relabel, rows, stored

RIGHT = ReadOptions(patient_column="person", date_order="dmy")
WRONG = {
    "order": replace(RIGHT, date_order="mdy"),
    "column": replace(RIGHT, patient_column="ward"),
    "none": replace(RIGHT, patient_column="none"),
}


def export(folder, ids=True):
    lines = ["note_id," * ids + "person,ward,date,text"]
    lines += (
        f"n{n}," * ids
        + f"p{n // 3},w{n % 7},{n % 12 + 1:02}/{n % 5 + 1:02}/2021,Seen for rash {n}."
        for n in range(90)
    )
    (folder / "export.csv").write_text("\n".join(lines))
    return folder / "export.csv"


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("wrong", WRONG)
def test_a_corrected_import_is_as_a_right_one(tmp_path, wrong, ids):
    source = export(tmp_path, ids)
    clean, project = (make(tmp_path / name, test_share=0.3) for name in "ab")
    chartmark.import_notes(clean, source, reading=RIGHT)
    chartmark.import_notes(project, source, reading=WRONG[wrong])
    before = stored(project)
    kind = "date" if wrong == "order" else "patient"
    with pytest.raises(OtherDetailsError, match=rf"has \d+ notes with another {kind}\. Give"):
        chartmark.import_notes(project, source, reading=RIGHT)
    assert stored(project) == before
    result = chartmark.import_notes(project, source, reading=RIGHT, correct=True)
    assert (result.added, result.present, result.corrected > 70) == (0, 90, True)
    assert stored(project) == stored(clean)
    assert chartmark.status(project).patients == 30
    assert chartmark.import_notes(project, source, reading=RIGHT).corrected == 0


def test_work_outlasts_a_correction_and_keeps_its_patient_in_training(tmp_path):
    source, project = export(tmp_path), make(tmp_path, test_share=0.5)
    chartmark.import_notes(project, source, reading=WRONG["none"])
    taught = [id for id, document in stored(project).items() if document.split == "train"]
    with chartmark.Workbench(project) as bench:
        for id in taught:
            sheet = bench.open_note(id)
            bench.save(sheet.task, edit(sheet, "confirm", entities=[mark(sheet, "rash", "Sign")]))
        chartmark.import_notes(project, source, reading=RIGHT, correct=True)
        assert rows(bench.store, "SELECT sum(withheld) FROM notes") == [(0,)]
    after = stored(project)
    assert {(after[id].split, len(after[id].entities)) for id in taught} == {("train", 1)}
    assert len({(document.patient, document.split) for document in after.values()}) == 30


def test_the_same_words_on_a_mirrored_date_are_a_new_note(tmp_path):
    project = make(tmp_path)
    for month, day in ((3, 4), (4, 3)):
        others = "".join(f"p{n},2021-{month:02}-20,Visit {n}.\n" for n in range(5))
        source = tmp_path / f"{month}.csv"
        source.write_text(f"patient,date,text\np,2021-{month:02}-{day:02},No change.\n{others}")
        assert chartmark.import_notes(project, source).added == 6


def test_imports_are_undone_one_by_one_and_can_be_made_again(tmp_path):
    project, first = make(tmp_path, schema=None), [Document("0-0", next(notes(1)).text)]
    add(project, first)
    before = stored(project)
    add(project, [*notes(3), Document("plain", "A zebra.")])
    undone = chartmark.undo_import(project)
    assert (undone.notes, undone.annotated, stored(project)) == (3, 1, before)
    assert b"zebra" not in project.read_bytes()
    with Store(project) as store:
        assert config(store).known == chartmark.Schema()
    assert chartmark.undo_import(project).notes == 1
    with pytest.raises(ChartmarkError, match="no such import"):
        chartmark.undo_import(project)
    assert add(project, notes(3)).annotated == 3


def test_an_import_with_work_on_it_stays(open_bench):
    bench = open_bench([Document("note", "A rash.")])
    sheet = bench.next_task()
    assert chartmark.undo_import(bench.store.path, dry_run=True).notes == 1
    bench.save(sheet.task, edit(sheet, entities=[mark(sheet, "rash", "Sign")]))
    with pytest.raises(ChartmarkError, match="there is work on 1 of its notes"):
        chartmark.undo_import(bench.store.path)


@pytest.fixture
def study(tmp_path):
    gold = note("Took [aspirin|Drug] [5 mg|Strength].", ("Strength-Drug", 1, 0)).confirmed()
    project = make(tmp_path, [gold], schema="medication")
    with Store(project) as store:
        relabel(store, config(store).schema.without(["Form"], [], []))
        change_settings(store, SettingsChange(guidelines="Mark brands too.", distance=2), "ann")
    return project


def set_up(project):
    with Store(project) as store:
        view = view_project(store)
    return view.labels, view.guidelines


@pytest.mark.parametrize("to", ["jsonl", "brat", "bioc", "download", "project"])
def test_a_corpus_brings_its_labels_and_guidelines(study, tmp_path, to):
    source = study if to == "project" else tmp_path / "corpus"
    if to == "download":
        source = corpus_file(study, "jsonl", tmp_path)[0]
        assert list(chartmark.read(source)) == list(chartmark.read(study))
    elif to != "project":
        chartmark.export(study, source, to)
    chartmark.init(project := tmp_path / "next.chartmark")
    assert not chartmark.import_notes(project, source).loss.counts
    assert set_up(project) == set_up(study)


@pytest.mark.parametrize("shape", [("", "\r", ""), ("[", ",\n", "]")], ids=["old-mac", "array"])
def test_a_download_that_was_saved_again_still_brings_them(study, tmp_path, shape):
    source, (opening, between, closing) = corpus_file(study, "jsonl", tmp_path)[0], shape
    lines = source.read_text("utf-8").splitlines()
    source.write_text(opening + between.join(lines) + closing, "utf-8", newline="")
    chartmark.init(project := tmp_path / "next.chartmark")
    chartmark.import_notes(project, source)
    assert set_up(project) == set_up(study)


def test_a_model_brings_them_too_but_not_over_chosen_labels(study, tmp_path):
    chartmark.train(study, tmp_path / "model")
    for schema in (None, SCHEMA):
        project = make(tmp_path / str(bool(schema)), chartmark.read(study), schema=schema)
        labels = set_up(project if schema else study)[0]
        with Store(project) as store:
            give_model(store, load_live(tmp_path / "model"), "ann")
        assert set_up(project) == (labels, "Mark brands too.")


def test_damaged_labels_beside_a_corpus_are_named(study, tmp_path):
    chartmark.export(study, source := tmp_path / "corpus.jsonl")
    source.with_name("corpus.jsonl.chartmark.meta").write_text('{"chartmark_project": [1]}\n')
    with pytest.raises(ChartmarkError, match="came with these notes are damaged"):
        chartmark.import_notes(make(tmp_path / "next"), source)
