"""What a change of labels makes of confirmed work, and of the models in hand."""

import csv
from dataclasses import replace

import pytest

import chartmark
from chartmark.core import AttributeType, Document, EntityType, RelationType, Schema
from chartmark.core.coverage import Coverage
from chartmark.core.renaming import Renames
from chartmark.distant import Term
from chartmark.project.current_model import give_model, write_current
from chartmark.project.live_model import LiveModel
from chartmark.project.term_lists import set_terms
from chartmark.workbench.learn.final_model import FinalRecipe, train_final_model
from tests.models.notes import SCHEMA, fitted, found, note, notes
from tests.project.projects import (
    add,
    answer,
    bare,
    config,
    edit,
    live_model,
    mark,
    relabel,
    stored,
    suggested,
    table,
    work_through,
)

WIDER = replace(SCHEMA, entities=(*SCHEMA.entities, EntityType("Finding")))
MERGE = {"Finding": "Sign"}
FRESH = next(notes(1, seed=9))


def results(bench, name="mentions"):
    """A table as the Results page makes it."""
    folder = bench.store.path.with_name(f"results-{len(list(bench.store.path.parent.iterdir()))}")
    write_current(bench.store, folder / "model")
    chartmark.extract(folder / "model", bench.store.path, folder / "tables", to="tables")
    with (folder / f"tables/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("recheck", [False, True])
@pytest.mark.parametrize("merge", [MERGE, {"Sign": "Finding"}])
def test_merging_with_a_label_that_has_no_marks_changes_nothing(open_bench, merge, recheck):
    bench = open_bench(bare(notes(1)))
    work_through(bench, notes(1))
    before = stored(bench.store.path)
    relabel(bench.store, WIDER)
    relabel(bench.store, Renames(merge).schema(WIDER), recheck, entities=merge)
    assert bench.next_task() is None
    relabel(bench.store, SCHEMA, entities={} if merge == MERGE else MERGE)
    assert stored(bench.store.path) == before


@pytest.mark.parametrize("recheck", [False, True])
def test_a_merge_with_marks_keeps_the_work_unless_told_to_recheck(open_bench, recheck):
    bench = open_bench(notes(12))
    relabel(bench.store, WIDER)
    add(bench.store.path, [note("An [itch|Finding].", id="other").confirmed()])
    relabel(bench.store, SCHEMA, recheck, entities=MERGE)
    assert SCHEMA.fully_reviewed(stored(bench.store.path)["0-0"]) != recheck
    LiveModel(bench.store).learn()
    assert found(live_model(bench.store)(FRESH.text)) == found(FRESH)


@pytest.mark.parametrize("how", ["extend", "merge", "import", "export"])
def test_an_attribute_that_a_label_could_not_have_was_not_checked(open_bench, tmp_path, how):
    schema = replace(WIDER, attributes=(AttributeType("negated", ("Drug", "Finding")),))
    gold = note("No [rash|Sign] on [aspirin|Drug].")
    bench = open_bench([gold.bare()], schema=schema)
    bench.save((sheet := bench.next_task()).task, answer(sheet, gold))
    project, everywhere = bench.store.path, replace(schema, attributes=(AttributeType("negated"),))
    if how == "extend":
        relabel(bench.store, everywhere)
    elif how == "merge":
        relabel(bench.store, Renames(MERGE).schema(schema), entities=MERGE)
    elif how == "import":
        other = note("No [itch|Sign].", id="z").confirmed()
        add(project, [other.map_entities(lambda e: replace(e, attributes={"negated": "true"}))])
    else:
        chartmark.export(project, tmp_path / "corpus.jsonl")
        chartmark.init(project := tmp_path / "next.chartmark", schema=everywhere)
        chartmark.import_notes(project, tmp_path / "corpus.jsonl")
    assert [(row["text"], row["assertion"]) for row in table(project)[:2]] == [
        ("rash", "not assessed"),
        ("aspirin", "affirmed"),
    ]
    if how == "extend":
        assert [(row["assertion"], row["source"]) for row in results(bench)[:1]] in (
            [("negated", "partly confirmed")],
            [("not assessed", "confirmed")],
        )
        again = bench.next_task()
        assert [m.proposed for m in again.entities] == [{"negated": "true"}, {}]
        bench.save(again.task, edit(again, "confirm"))
        assert (table(project)[0]["assertion"], bench.next_task()) == ("negated", None)


def test_a_new_value_reopens_only_the_entities_that_had_none(open_bench):
    schema = replace(SCHEMA, attributes=(AttributeType("status", ("Drug",), ("started",)),))
    bench = open_bench([Document("note", "Began aspirin, held heparin.")], schema=schema)
    sheet = bench.next_task()
    begun = mark(sheet, "aspirin", "Drug", attributes={"status": "started"})
    bench.save(sheet.task, edit(sheet, "confirm", entities=[begun, mark(sheet, "heparin", "Drug")]))
    more = replace(schema.attributes[0], values=("started", "held"))
    relabel(bench.store, replace(schema, attributes=(more,)))
    assert [row["status"] for row in table(bench.store.path)] == ["started", "not assessed"]


def test_a_relation_that_is_extended_was_not_checked_for_its_new_pairs(open_bench):
    gold = note("A [rash|Sign] with [itch|Sign] after [aspirin|Drug] [5 mg|Dose].").confirmed()
    bench = open_bench([*notes(1), gold])
    more = RelationType("causes", (("Dose", "Sign"),))
    relabel(bench.store, Schema.joining(SCHEMA.entities, (*SCHEMA.relations, more), ()))
    rash, _, drug, dose = (entity.key for entity in gold.entities)
    settled = Coverage(stored(bench.store.path)["note"])
    assert not settled.relation(dose, rash, "causes")
    assert settled.relation(drug, rash, "causes")
    assert settled.relation(dose, drug, "dose")


@pytest.fixture(params=["given", "final", "live"])
def modelled(request, open_bench):
    """One confirmed note, an unread one, and a current model of each kind."""
    taught = notes(1 if request.param == "given" else 12)
    bench = open_bench([*taught, FRESH.bare()])
    if request.param == "given":
        give_model(bench.store, fitted(list(notes(12))), "ann")
    elif request.param == "final":
        train_final_model(bench.store.path, FinalRecipe(), "ann")
    LiveModel(bench.store).learn()
    return bench


def test_every_model_follows_renames_and_swaps(modelled):
    names = {"Drug": "Drug", "Dose": "Dose", "Sign": "Sign"}
    for change in ({"Drug": "Medicine"}, {"Medicine": "Sign", "Sign": "Medicine"}):
        schema = Renames(change, {"dose": "amount"}).schema(config(modelled.store).schema)
        links = {"dose": "amount"} if "Drug" in change else {}
        relabel(modelled.store, schema, entities=change, relations=links)
        names = {old: change.get(name, name) for old, name in names.items()}
    expected = [(words, names[label]) for words, label in found(FRESH)]
    assert suggested(modelled.open_note(FRESH.id)) == expected
    rows = results(modelled)
    assert [(row["text"], row["label"]) for row in rows if row["note"] == FRESH.id] == expected
    assert sum(row["note"] == "0-0" for row in rows) == len(expected)
    linked = [row["relation"] for row in results(modelled, "relations") if row["note"] == FRESH.id]
    assert linked == ["amount", "causes"]


def test_a_retired_label_leaves_the_tables_and_comes_back(modelled):
    relabel(modelled.store, SCHEMA.without(["Sign"], [], []))
    for rows in (results(modelled), table(modelled.store.path)):
        assert {row["label"] for row in rows} == {"Drug", "Dose"}
    assert not any("Sign" in column for column in results(modelled, "notes")[0])
    relabel(modelled.store, SCHEMA)
    assert {row["label"] for row in results(modelled)} == {"Drug", "Dose", "Sign"}


def test_a_given_model_takes_the_projects_term_lists_and_hands_them_on(open_bench, tmp_path):
    text = "We started heparin 5 mg on the ward. Later the ward was closed."
    bench = open_bench([Document("note", text)], schema=WIDER)
    give_model(bench.store, fitted(list(notes(12))), "ann")
    set_terms(bench.store, "Finding", [Term("ward", "W1")], "ann")
    expected = [("heparin", "Drug"), ("5 mg", "Dose"), *[("ward", "Finding")] * 2]
    assert suggested(bench.open_note("note")) == expected
    write_current(bench.store, tmp_path / "model")
    chartmark.init(other := tmp_path / "next.chartmark", model=tmp_path / "model")
    with chartmark.Workbench(other) as following:
        change = {"Finding": "Place"}
        relabel(following.store, Renames(change).schema(WIDER), entities=change)
        write_current(following.store, tmp_path / "again")
    found_again = chartmark.load(tmp_path / "again")(text)
    assert [(e.label, e.code) for e in found_again.entities[2:]] == [("Place", "W1")] * 2
    assert [r.label for r in found_again.relations] == ["dose"]
