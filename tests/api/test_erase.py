import io
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import chartmark
from chartmark.core import ChartmarkError
from chartmark.project.live_model import LiveModel
from chartmark.project.model_archives import pack_model
from chartmark.store import Store, database, models
from chartmark.workbench.annotate import search
from chartmark.workbench.learn.final_model import FinalRecipe, train_final_model
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import note, notes
from tests.project.projects import add, bare, edit, live_model, make, rows, stored
from tests.project.teams import enrol

OTHERS = [replace(d, patient=f"p{n}") for n, d in enumerate(notes(8))]
THEIRS = [
    note(
        "We started [xylobarb|Drug] [9 mg|Dose] on the ward. " * 3 + f"Day {n}.",
        id=f"quux{n}",
        patient="Zebulon",
    )
    for n in range(3)
]
COPY = replace(THEIRS[0].bare(), id="quux-copy", patient=None)


def traces(folder):
    data = b"".join(path.read_bytes() for path in folder.glob("study.*"))
    return [word for word in (b"xylobarb", b"quux", b"Zebulon", b"private") if word in data]


def test_nothing_of_the_patient_is_left_in_any_byte_or_model(open_bench, tmp_path):
    bench = open_bench([*OTHERS, THEIRS[0].confirmed(), *bare(THEIRS[1:]), COPY])
    project = bench.store.path
    sheet = bench.open_note("quux1")
    bench.save(sheet.task, edit(sheet, "flag", comment="private"))
    enrol(project, ann="admin", bob="annotator")
    for person in (bench, bench.by("bob")):
        person.save((sheet := person.next_task()).task, edit(sheet, "confirm"))
    Trainer(bench.store).step()
    train_final_model(project, FinalRecipe(entities="dictionary"), "ann")
    assert len(traces(tmp_path)) == 4
    before = {id: d for id, d in stored(project).items() if not id.startswith("quux")}

    assert chartmark.erase(project, "Zebulon", dry_run=True).notes == 4
    assert len(stored(project)) == 12
    result = chartmark.erase(project, "Zebulon")

    assert (result.notes, result.models, traces(tmp_path)) == (4, ["live", "final"], [])
    assert stored(project) == before
    assert not rows(bench.store, "SELECT 1 FROM archive_parts")
    assert rows(bench.store, "PRAGMA integrity_check") == [("ok",)]
    with bench.store.writing() as db:
        db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")
    assert search.find_passages(bench.store, "ward", 5)
    assert (
        next(chartmark.history(project, newest_first=True)).summary
        == "notes: 4; models: live, final"
    )
    Trainer(bench.store).step()
    clean = chartmark.train(make(tmp_path / "clean", OTHERS)).pipeline
    assert live_model(bench.store)(COPY.text).entities == clean(COPY.text).entities

    again = add(
        project,
        [*THEIRS, replace(COPY, id="new"), replace(THEIRS[0], id="n", text=COPY.text + "!")],
    )
    assert (again.added, again.loss.lines()) == (
        0,
        ["5 x note left out: it or its patient was erased"],
    )
    assert traces(tmp_path) == []


def test_training_that_began_before_an_erasure_is_not_kept(open_bench, monkeypatch):
    bench = open_bench([*OTHERS, THEIRS[0].confirmed()])

    def erase_meanwhile(*arguments, **options):
        chartmark.erase(bench.store.path, "Zebulon")
        return pack_model(*arguments, **options)

    monkeypatch.setattr("chartmark.project.live_model.pack_model", erase_meanwhile)
    LiveModel(bench.store).learn()
    with pytest.raises(ChartmarkError, match="erased meanwhile"):
        models.keep_final(bench.store, io.BytesIO(b"xylobarb"), "{}", "ann", 0)
    assert not rows(bench.store, "SELECT 1 FROM archive_parts")


def test_a_final_model_outlives_a_test_patient_and_a_look_alike_can_be_kept(tmp_path):
    held = [replace(THEIRS[n], patient=id, split="test") for n, id in enumerate(("007", "7"))]
    project = make(tmp_path, [*OTHERS, *held])
    train_final_model(project, FinalRecipe(), "ann")
    with pytest.raises(ChartmarkError, match=r"no patient '07'\. Did you mean '007' or '7'"):
        chartmark.erase(project, "07")
    result = chartmark.erase(project, "007", keep=["7"])
    assert (result.notes, result.models, result.similar) == (1, [], ["7"])
    assert add(project, [replace(THEIRS[2], patient="7")]).added == 1
    with Store(project) as store:
        assert rows(store, "SELECT state FROM archives WHERE kind = 'final'") == [("kept",)]
    assert chartmark.erase(project, note="quux1").notes == 1


def test_a_wipe_that_is_held_up_is_said_and_finished_later(tmp_path, monkeypatch):
    project = make(tmp_path, [*OTHERS, *THEIRS])
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.1)
    with closing(sqlite3.connect(project)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        with pytest.raises(ChartmarkError, match="traces remain"):
            chartmark.erase(project, "Zebulon")
    with pytest.raises(ChartmarkError, match="no patient"):
        chartmark.erase(project, "Zebulon")
    assert traces(tmp_path) == []
