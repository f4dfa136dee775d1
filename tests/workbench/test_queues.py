import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

import chartmark
from chartmark.core import ChartmarkError, Document, EntityType
from chartmark.distant import Term
from chartmark.project.configuration import SettingsChange, change_settings
from chartmark.project.current_model import give_model
from chartmark.project.term_lists import set_terms
from chartmark.store import tasks
from chartmark.workbench.annotate.search import Place, find_passages, request_passages
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import SCHEMA, fitted, note, notes, renamed
from tests.project.projects import (
    add,
    answer,
    bare,
    config,
    edit,
    mark,
    passage,
    relabel,
    rows,
    suggested,
    work_through,
)

UNITS = ["passage", "note", "pair"]


def retrain(bench):
    Trainer(bench.store).step()
    bench.suggester.refresh()
    assert bench.suggester.failure is None


def search(bench, query):
    return find_passages(bench.store, query, 30)


@pytest.mark.parametrize("schema", [None, SCHEMA])
@pytest.mark.parametrize("texts", [[], ["", " \r\n"]])
def test_an_empty_pool_has_no_task(open_bench, schema, texts):
    bench = open_bench([Document(str(n), text) for n, text in enumerate(texts)], schema=schema)
    retrain(bench)
    assert [bench.next_task(unit) for unit in UNITS] == [None] * 3


@pytest.mark.parametrize("unit", ["passage", "note"])
def test_from_nothing_to_good_suggestions_to_the_end(open_bench, unit):
    gold = {d.id: d for d in notes(10)}
    bench, sheets = open_bench(bare(gold.values())), []
    trainer = Trainer(bench.store)
    while sheet := bench.next_task(unit):
        sheets.append(sheet)
        bench.save(sheet.task, answer(sheet, gold[sheet.note]))
        if len(sheets) % 4 == 0:
            assert trainer.due()
            trainer.step()
            assert not trainer.due()
            bench.suggester.refresh()
    assert not suggested(sheets[0])
    assert len({passage(s) for s in sheets}) == len(sheets) >= 10
    assert all(sheet.reason for sheet in sheets)
    last = chartmark.status(bench.store.path).acceptance[-1]
    assert last.accepted >= 0.7 * (last.accepted + last.added) > 0


def test_terms_lead_the_queue_and_are_suggested(open_bench):
    bench = open_bench([*bare(notes(30)), Document("rare", "She also takes Zolpidem at night.")])
    bench.suggester.refresh()
    set_terms(bench.store, "Drug", [Term("zolpidem", None)], "ann")
    Trainer(bench.store).step()
    sheet = bench.next_task()
    assert suggested(sheet) == [("Zolpidem", "Drug")]


def test_a_given_model_suggests_until_the_projects_own_is_as_good(open_bench):
    bench = open_bench(bare(notes(3, seed=1)))
    teacher = [d.map_entities(lambda e: e if e.label != "Sign" else None) for d in notes(15)]
    give_model(bench.store, fitted(teacher), "ann")
    retrain(bench)
    assert {label for _, label in suggested(bench.open_note("1-0"))} == {"Drug", "Dose"}
    add(bench.store.path, notes(2, seed=2))
    retrain(bench)
    assert config(bench.store).use_given_model
    add(bench.store.path, notes(30, seed=3))
    retrain(bench)
    assert not config(bench.store).use_given_model
    assert {label for _, label in suggested(bench.open_note("1-1"))} == {"Drug", "Dose", "Sign"}


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("action", ["confirm", "skip", "flag"])
def test_near_duplicates_are_asked_once_and_the_rest_are_all_found(open_bench, action, trained):
    texts = ["Return if the pain gets worse.", "RETURN if the pain  gets worse"] * 50
    texts += [f"Return if the pain gets {word} worse." for word in ("no", "any")]
    texts += [f"Take {dose} mg of it daily." for dose in range(14)]
    bench = open_bench(Document(str(n), text) for n, text in enumerate(texts))
    if trained:
        retrain(bench)
    assert len(work_through(bench, action=action)) == 17
    retrain(bench)
    assert bench.next_task() is None


@pytest.mark.parametrize(("unit", "count"), [("note", 2), ("pair", 6)])
def test_skipped_notes_and_pairs_do_not_return(open_bench, unit, count):
    bench = open_bench(replace(d, relations=()) for d in notes(2))
    assert len(work_through(bench, unit=unit, action="skip")) == count


def test_a_requested_passage_comes_first_even_if_once_skipped(open_bench):
    bench = open_bench([*bare(notes(9)), Document("rare", "Café-au-lait spots on the back.")])
    for _ in range(2):
        (hit,) = search(bench, "CAFE\u0301-au-lai")
        place = Place(note=hit.note, start=hit.start)
        assert request_passages(bench.store, [place, place], "Wanted.").added == 1
        assert (hit.queued, search(bench, "cafe")[0].queued) == (False, True)
        retrain(bench)
        sheet = bench.next_task()
        assert (sheet.note, sheet.reason) == ("rare", "Wanted.")
        bench.save(sheet.task, edit(sheet, "skip"))


def test_a_label_in_one_note_of_fifty_gets_examples_and_more_with_priority(open_bench):
    def rare(n):
        return note(f"On day {n} a [biopsy|Test] of site {n} was taken.", id=f"rare{n}")

    bench = open_bench()
    relabel(bench.store, replace(SCHEMA, entities=(*SCHEMA.entities, EntityType("Test"))))
    pool = bare([*notes(490, seed=1), *map(rare, range(10))])
    add(bench.store.path, [*notes(3), rare(99).confirmed(), *pool])

    def queued():
        retrain(bench)
        first = rows(bench.store, "SELECT id FROM tasks JOIN notes USING (note) ORDER BY task")
        return sum(id.startswith("rare") for (id,) in first)

    plain = queued()
    change_settings(bench.store, SettingsChange(priorities=["Test"]), "ann")
    assert queued() > plain >= 1


def test_held_out_notes_reach_no_model_queue_or_search(open_bench):
    secret = [note("We started [xylobarb|Drug] [9 mg|Dose] on the ward.", ("dose", 1, 0))] * 3
    held = [
        document
        for split in ("test", "validation")
        for document in (
            *renamed([d.confirmed() for d in secret], split, split=split),
            *renamed(bare(secret), f"bare-{split}", split=split),
        )
    ]
    bench = open_bench([*notes(8), *bare(notes(1, seed=1))])

    def model():
        retrain(bench)
        return bench.suggester.pipeline.version

    add(bench.store.path, bare(held))
    before = model()
    add(bench.store.path, [*held, Document("more", "")])
    assert model() == before
    assert len(rows(bench.store, "SELECT * FROM models")) == 2
    change_settings(bench.store, SettingsChange(blind_share=0), "ann")
    asked = {
        sheet.note for unit in UNITS for sheet in work_through(bench, unit=unit, action="skip")
    }
    assert asked == {"1-0"}
    assert not search(bench, "xylobarb")
    with pytest.raises(ChartmarkError, match="No training note"):
        request_passages(bench.store, [Place(note="bare-test0", start=0)], "")

    def links(sheet):
        marks = [mark(sheet, "xylobarb", "Drug"), mark(sheet, "9 mg", "Dose")]
        return bench.suggest_links(sheet.task, marks, "9 mg")

    blind, seen = bench.open_note("bare-test0"), bench.open_note("bare-validation0")
    assert (blind.entities, links(blind)) == ([], [])
    assert suggested(seen)
    assert [link.label for link in links(seen)] == ["dose"]


def test_suggestions_are_made_without_the_write_lock_and_survive_a_new_queue(open_bench):
    bench = open_bench(bare(notes(2)))
    offer = bench.suggester.offer

    def while_retraining(*arguments):
        with closing(sqlite3.connect(bench.store.path, timeout=0)) as db, db:
            tasks.replace_waiting(db, "passage", [])
        return offer(*arguments)

    bench.suggester.offer = while_retraining
    sheet = bench.next_task()
    assert rows(bench.store, "SELECT task, state FROM tasks") == [(sheet.task, "open")]


def test_tabs_that_ask_at_once_lose_no_task(open_bench):
    bench = open_bench(bare(notes(3)))
    with ThreadPoolExecutor(4) as pool:
        sheets = list(pool.map(lambda _: bench.next_task(), range(4)))
    assert len({(s.note, s.start) for s in sheets}) == len({s.task for s in sheets})
    assert len(work_through(bench)) == 9


def test_a_model_that_cannot_be_loaded_leaves_the_last_in_use(open_bench):
    bench = open_bench([*notes(8), *bare(notes(1, seed=1))])
    retrain(bench)
    add(bench.store.path, notes(1, seed=2))
    Trainer(bench.store).step()
    with bench.store.writing() as db:
        db.execute("UPDATE archive_parts SET bytes = x'00'")
    bench.suggester.refresh()
    assert "could not be loaded" in bench.suggester.failure
    assert suggested(bench.open_note("1-0"))
    add(bench.store.path, notes(1, seed=3))
    retrain(bench)


@pytest.mark.parametrize("strategy", list(chartmark.STRATEGIES))
def test_each_strategy_can_fill_the_queue(open_bench, strategy, monkeypatch):
    bench, kind, used = (
        open_bench([*notes(4), *bare(notes(3, seed=1))]),
        chartmark.STRATEGIES[strategy],
        [],
    )
    select = kind.select
    monkeypatch.setattr(kind, "select", lambda *given: used.append(given[0]) or select(*given))
    change_settings(bench.store, SettingsChange(strategy=strategy), "ann")
    retrain(bench)
    assert type(used[0]) is kind
    assert rows(bench.store, "SELECT count(*) FROM tasks WHERE state = 'waiting'")[0][0] > 0
    with pytest.raises(ChartmarkError, match="Unknown strategy"):
        change_settings(bench.store, SettingsChange(strategy="best"), "ann")
