import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import chartmark
from chartmark.core import EntityType, Schema
from chartmark.store import Store, database, rounds
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import note, notes, renamed
from tests.project.projects import add, answer, bare, edit, mark, relabel, rows, stored

GOLD = list(notes(8))
EACH = {"Dose": 1, "Drug": 3, "Sign": 2}


def table(bench, limit=10):
    with bench.store.reading() as db:
        return rounds.totals(db, limit)


def confirm(bench, gold, seconds=10):
    sheet = bench.open_note(gold.id)
    bench.save(sheet.task, answer(sheet, gold).model_copy(update={"seconds": seconds}))


def pause(bench):
    with bench.store.writing() as db:
        db.execute("UPDATE rounds SET ended = strftime('%Y-%m-%dT%H:%M:%fZ', ended, '-31 minutes')")


def test_a_round_ends_with_a_pause_half_an_hour_of_work_or_an_import(open_bench):
    bench = open_bench([*GOLD[:2], *bare(GOLD[2:]), *renamed(GOLD[:1], "s", synthetic="0-0")])
    confirm(bench, GOLD[2])
    confirm(bench, GOLD[3])
    pause(bench)
    confirm(bench, GOLD[4], 1700)
    confirm(bench, GOLD[5], 200)
    confirm(bench, GOLD[6])

    found = table(bench)
    assert [(r.kinds, r.expert_seconds, r.entities["Drug"]) for r in found] == [
        (["imported"], 0, 6),
        (["annotated"], 20, 6),
        (["annotated"], 1900, 6),
        (["annotated"], 10, 3),
    ]
    assert (found[0].corrections, found[3].entities) == (None, EACH)
    assert found[3].words == len(GOLD[6].text.split())
    merged = table(bench, 3)
    assert [(r.first, r.last, r.expert_seconds) for r in merged] == [(1, 2, 20), (3, 4, 1910)]
    assert sum(r.words for r in merged) == sum(len(d.text.split()) for d in GOLD[:7])
    assert merged[1].corrections == {"added": 24, "deleted": 0, "changed": 0}


def test_corrections_count_once_and_entities_follow_later_changes(open_bench):
    bench = open_bench()
    offer = note("Took [warfarin|Drug] [5 mg|Dose] and got a [rash|Sign].", ("dose", 1, 0))
    add(bench.store.path, [offer], kind="suggestions")
    sheet = bench.next_task()
    marks = [mark(sheet, "warfarin", "Drug"), mark(sheet, "a rash", "Sign")]
    bench.save(sheet.task, edit(sheet, entities=marks, relations=[], seconds=2))
    assert (table(bench)[0].entities, table(bench)[0].corrections) == ({}, None)
    sheet = bench.task(sheet.task)
    done = edit(sheet, "confirm", entities=[*marks, mark(sheet, "Took", "Sign")], seconds=3)
    bench.save(sheet.task, done)
    pause(bench)
    bench.save(sheet.task, done)
    relabel(bench.store, Schema((EntityType("Any"),)), entities={"Drug": "Any", "Sign": "Any"})

    (only,) = table(bench)
    assert only.corrections == {"added": 1, "deleted": 1, "changed": 1}
    assert (only.words, only.entities, only.expert_seconds) == (8, {"Any": 3}, 5)


def test_each_round_is_scored_on_validation_notes_and_never_on_test_notes(open_bench):
    (held,) = renamed(notes(1, seed=1), "v", split="validation")
    tested = renamed(notes(3, seed=2), "t", split="test")
    bench = open_bench([*bare([*GOLD, held]), *tested])
    trainer = Trainer(bench.store)
    confirm(bench, GOLD[0].map_entities(lambda e: e if e.label == "Drug" else None))
    trainer.step()
    assert table(bench)[0].validation is None
    assert table(bench)[0].training_seconds == pytest.approx(
        chartmark.status(bench.store.path).models[0]["seconds"]
    )

    confirm(bench, held, 500)
    pause(bench)
    for gold in GOLD[1:]:
        confirm(bench, gold)
    trainer.step()
    trainer.validator.score(hurry=True)

    first, second = table(bench)
    assert (first.expert_seconds, first.entities) == (10, {"Drug": 3})
    assert (first.validation.notes, first.validation.entities) == (1, 6)
    assert first.validation.entity_f1 <= 2 / 3 < second.validation.entity_f1
    assert first.validation.relation_f1 == 0 < second.validation.relation_f1


@pytest.mark.parametrize("worked", [True, False])
def test_an_older_project_opens_whole_with_its_work_as_the_first_round(
    open_bench, tmp_path, monkeypatch, worked
):
    bench = open_bench([*bare(GOLD), replace(GOLD[3], id="t", split="test")])
    for gold in GOLD[: 2 * worked]:
        confirm(bench, gold)
    Trainer(bench.store).step()
    old, scripts = tmp_path / "old.chartmark", database._migrations()[:1]
    with monkeypatch.context() as patch:
        patch.setattr(database, "_migrations", lambda: scripts)
        Store.create(old).close()
    before = {}
    with closing(sqlite3.connect(old)) as db, db:
        db.execute("ATTACH ? AS new", (str(bench.store.path),))
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 's[eq]*'"
        names = [name for (name,) in db.execute(listed) if not name.startswith("final_")]
        names.remove("model_files")
        db.execute(
            "INSERT INTO model_files SELECT json_extract(details, '$.number'), bytes"
            " FROM new.archives JOIN new.archive_parts USING (archive)"
        )
        for name in [*names, "settings"]:
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({name})"))
            db.execute(f"INSERT INTO main.{name} SELECT {columns} FROM new.{name}")
            query = f"SELECT {columns} FROM {name} ORDER BY {columns}"
            before[query] = db.execute(query).fetchall()

    with chartmark.Workbench(old, "ann") as opened:
        assert {query: rows(opened.store, query) for query in before} == before
        assert stored(old) == stored(bench.store.path)
        assert chartmark.status(old) == replace(chartmark.status(bench.store.path), outlook=None)
        confirm(opened, GOLD[2])
        *earlier, new = table(opened)
    assert (new.kinds, new.entities, new.expert_seconds) == (["annotated"], EACH, 10)
    assert [replace(r, began="") for r in earlier] == [
        replace(r, began="", kinds=["earlier"], corrections=None) for r in table(bench)
    ]
