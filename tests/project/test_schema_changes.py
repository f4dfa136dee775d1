import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from chartmark.core import AttributeType, ChartmarkError, EntityType, Schema
from chartmark.core.coverage import Coverage
from chartmark.core.renaming import Renames
from chartmark.project.label_changes import StaleSchemaError, change_schema
from chartmark.store import Store
from chartmark.workbench.annotate.edits import StaleEditError
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import DRUGS, SCHEMA, notes
from tests.project.projects import (
    add,
    bare,
    config,
    edit,
    make,
    mark,
    relabel,
    rows,
    stored,
    suggested,
    work_through,
)

TRAITS = replace(
    SCHEMA, attributes=(AttributeType("mild", ("Sign",)), AttributeType("past", ("Drug", "Sign")))
)
MARKS = {"Sign": {"mild": "true"}, "Drug": {"past": "true"}, "Dose": {}}
GOLD = [d.map_entities(lambda e: replace(e, attributes=MARKS[e.label])) for d in notes(2)]
LAYERS = ("entities", "relations", "attributes")


def facts(documents, names=None):
    def name(old):
        return (names or {}).get(old, old)

    found = set()
    for d in documents:
        found |= {(d.id, e.fragments, name(e.label), *map(name, e.attributes)) for e in d.entities}
        found |= {(d.id, r.head.fragments, r.tail.fragments, name(r.label)) for r in d.relations}
    return found


STEP = st.tuples(
    st.sampled_from(["rename", "merge", "swap", "retire", "restore"]),
    st.sampled_from(LAYERS),
    st.integers(0, 2),
    st.integers(0, 2),
)


@settings(max_examples=40)
@example([("merge", "entities", 0, 1)])
@given(st.lists(STEP, max_size=6))
def test_no_series_of_changes_loses_work_or_its_author(steps):
    with tempfile.TemporaryDirectory() as folder, Store(make(Path(folder), schema=TRAITS)) as store:
        add(store.path, GOLD, author="kim")
        names = {item.name: item.name for layer in LAYERS for item in getattr(TRAITS, layer)}
        for turn, (action, layer, first, second) in enumerate(steps):
            now = config(store)
            live = [item.name for item in getattr(now.schema, layer)]
            if action == "restore" or not live:
                relabel(store, now.known)
                continue
            a, b = live[first % len(live)], live[second % len(live)]
            if action == "retire":
                relabel(store, now.schema.without(*([a] if x == layer else [] for x in LAYERS)))
                continue
            new = {"rename": {a: f"new{turn}"}, "merge": {a: b}, "swap": {a: b, b: a}}[action]
            relabel(store, Renames(**{layer: new}).schema(now.schema), **{layer: new})
            names = {old: new.get(name, name) for old, name in names.items()}
        relabel(store, config(store).known)
        schema, after = config(store).schema, list(stored(store.path).values())
        assert facts(after) == facts(GOLD, names)
        assert all(Schema(schema.entities).fully_reviewed(d) for d in after)
        assert all(schema.restrict(d) == d for d in after)
        assert all(schema.allows(r) for d in after for r in d.relations)
        assert rows(store, "SELECT DISTINCT author, confirmed FROM annotations") == [("kim", 1)]


def test_a_retired_label_is_hidden_survives_edits_and_comes_back_whole(open_bench):
    bench = open_bench(GOLD, schema=TRAITS)
    relabel(bench.store, TRAITS.without(["Sign"], [], []))
    assert config(bench.store).schema.attributes == (AttributeType("past", ("Drug",)),)
    sheet = bench.open_note("0-0")
    assert {item.label for item in (*sheet.entities, *sheet.relations)} == {"Drug", "Dose", "dose"}
    bench.save(sheet.task, edit(sheet, "confirm"))
    relabel(bench.store, config(bench.store).known)
    assert set(config(bench.store).schema.attributes) == set(TRAITS.attributes)
    assert facts(stored(bench.store.path).values()) == facts(GOLD)


def test_a_later_label_is_unknown_in_old_passages_which_are_asked_again(open_bench):
    gold = list(notes(3))
    bench = open_bench(bare(gold))
    first = work_through(bench, gold)
    renamed = Renames({"Sign": "Finding"}).schema(SCHEMA)
    relabel(bench.store, renamed, entities={"Sign": "Finding"})
    assert bench.next_task() is None
    wider = replace(renamed, entities=(*renamed.entities, EntityType("Place")))
    relabel(bench.store, wider)
    settled = Coverage(stored(bench.store.path)["0-0"])
    assert settled.entity((((0, 2),), "Finding"))
    assert not settled.entity((((0, 2),), "Place"))
    again = work_through(bench)
    assert {(s.note, s.start) for s in again} == {(s.note, s.start) for s in first}
    assert facts(stored(bench.store.path).values()) == facts(gold, {"Sign": "Finding"})


def test_a_swap_reaches_drafts_open_suggestions_and_the_model(open_bench):
    bench = open_bench([*notes(12), *bare(notes(2, seed=1))])
    Trainer(bench.store).step()
    sheet = bench.open_note("1-0")
    before = suggested(sheet)
    bench.save(sheet.task, edit(sheet, entities=[*sheet.entities, mark(sheet, "ward", "Sign")]))
    swap = {"Drug": "Sign", "Sign": "Drug"}
    relabel(bench.store, Renames(swap).schema(SCHEMA), entities=swap)
    with pytest.raises(StaleEditError):
        bench.save(sheet.task, edit(sheet))
    sheet = bench.task(sheet.task)
    assert suggested(sheet) == [(words, swap.get(label, label)) for words, label in before] != []
    assert [m.label for m in sheet.entities if not m.suggested] == ["Drug"]
    assert not stored(bench.store.path)["1-0"].entities
    other = suggested(bench.open_note("1-1"))
    assert {label for words, label in other if words in DRUGS} == {"Sign"}


def test_a_stale_or_unknown_change_is_refused(open_bench):
    store = open_bench().store
    with pytest.raises(StaleSchemaError), store.writing() as db:
        change_schema(db, Schema(), Renames(), 7, "lead")
    with pytest.raises(ChartmarkError, match="no such label"):
        relabel(store, SCHEMA, entities={"Nope": "Drug"})
    assert config(store).schema == SCHEMA


def test_links_made_without_a_direction_are_not_given_one(tmp_path):
    project = make(tmp_path, notes(2))
    two_way = replace(SCHEMA, relations=tuple(replace(r, symmetric=True) for r in SCHEMA.relations))
    with Store(project) as store, store.writing() as db:
        change_schema(db, two_way, Renames(), config(store).schema_revision, "ann")
    with Store(project) as store, store.writing() as db:
        revision = config(store).schema_revision
        with pytest.raises(ChartmarkError, match="cannot become one-way"):
            change_schema(db, SCHEMA, Renames(), revision, "ann")
