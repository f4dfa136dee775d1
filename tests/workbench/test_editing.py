from dataclasses import replace

import pytest

import chartmark
from chartmark.core import ChartmarkError, Document
from chartmark.project.live_model import LiveModel
from chartmark.workbench.annotate.edits import StaleEditError
from chartmark.workbench.annotate.sheets import Link, Mark
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import found, note, notes
from tests.project.projects import add, config, edit, mark, rows, stored, suggested, work_through

GOLD = note("Took [warfarin|Drug] [5 mg|Dose] and got a [rash|Sign].", ("dose", 1, 0))
TWO = Document("note", "She was started on warfarin in March. It gave her a rash by April.")


@pytest.fixture
def bench(open_bench):
    bench = open_bench()
    add(bench.store.path, [GOLD], kind="suggestions")
    return bench


def kept(bench):
    return stored(bench.store.path)["note"]


def test_a_stale_edit_is_refused_with_what_is_stored(bench):
    sheet = bench.next_task()
    revision = bench.save(
        sheet.task, edit(sheet, entities=[mark(sheet, "Took", "Sign")], relations=[])
    )
    for action in ("save", "confirm"):
        with pytest.raises(StaleEditError) as caught:
            bench.save(sheet.task, edit(sheet, action))
        assert caught.value.current == bench.task(sheet.task)
    assert (caught.value.current.revision, len(caught.value.current.entities)) == (revision, 1)


@pytest.mark.parametrize("action", ["save", "confirm", "skip", "flag"])
def test_the_same_edit_twice_counts_once(bench, action):
    sheet = bench.next_task()
    change = edit(sheet, action, entities=[*sheet.entities, mark(sheet, "Took", "Sign")], seconds=3)

    def state():
        saved = bench.save(sheet.task, change)
        return saved, rows(bench.store, "SELECT * FROM history"), chartmark.status(bench.store.path)

    assert state() == state()


def test_a_rejected_suggestion_stays_rejected(bench):
    sheet = bench.next_task()
    bench.save(sheet.task, edit(sheet, entities=sheet.entities[:2], relations=[]))
    with chartmark.Workbench(bench.store.path, "ann") as reopened:
        again = reopened.next_task()
    assert again.task == sheet.task
    assert (suggested(again), again.relations) == (suggested(sheet)[:2], [])


@pytest.mark.parametrize("action", ["save", "skip", "flag"])
def test_drafts_and_suggestions_are_neither_learned_nor_exported(bench, tmp_path, action):
    sheet = bench.next_task()
    accepted = [link.model_copy(update={"suggested": False}) for link in sheet.relations]
    bench.save(sheet.task, edit(sheet, action, relations=accepted))
    assert [m.suggested for m in bench.task(sheet.task).entities] == [False, False, True]
    Trainer(bench.store).step()
    status = chartmark.status(bench.store.path)
    assert (status.models, sum(status.entities.values())) == ([], 0)
    written = chartmark.export(bench.store.path, tmp_path / "out.jsonl")
    assert written.loss.lines() == ["3 x draft left out: its passage was never confirmed"]
    assert not next(chartmark.read(tmp_path / "out.jsonl")).annotated

    bench.save(sheet.task, edit(bench.task(sheet.task), "confirm"))
    assert (kept(bench).entities, kept(bench).relations) == (GOLD.entities, GOLD.relations)
    assert rows(bench.store, "SELECT DISTINCT author FROM annotations") == [("ann",)]


@pytest.mark.parametrize("linked", [False, True])
def test_a_mark_outside_the_confirmed_passage_is_a_draft_unless_linked_to_it(open_bench, linked):
    bench = open_bench([TWO])
    sheet = bench.next_task()
    marks = [mark(sheet, "warfarin", "Drug"), mark(sheet, "rash", "Sign")]
    links = [Link(label="causes", head="warfarin", tail="rash")] * linked
    bench.save(sheet.task, edit(sheet, "confirm", entities=marks, relations=links))
    assert (len(kept(bench).entities), len(kept(bench).relations)) == (1 + linked, linked)
    with bench.store.reading() as db:
        (lesson,) = LiveModel(bench.store).lessons(db, config(bench.store))
    assert found(lesson) == found(kept(bench))
    other = bench.next_task()
    assert len(other.entities) == 2
    bench.save(other.task, edit(other, "skip"))
    assert len(kept(bench).entities) == 1 + linked


def test_tallies_and_going_back(bench):
    sheet = bench.next_task()
    marks = [*sheet.entities[:2], mark(sheet, "a rash", "Sign"), mark(sheet, "Took", "Sign")]
    bench.save(sheet.task, edit(sheet, "confirm", entities=marks, seconds=4))
    (tally,) = chartmark.status(bench.store.path).acceptance
    assert (tally.tasks, tally.suggested, tally.accepted, tally.added) == (1, 4, 3, 2)

    back = bench.task(sheet.task)
    assert (back.state, suggested(back)) == ("confirmed", [])
    bench.save(back.task, edit(back, entities=[*back.entities[1:3], mark(back, "rash", "Sign")]))
    assert kept(bench).entities == GOLD.entities
    bench.save(back.task, edit(bench.task(back.task), "skip"))
    bench.save(back.task, edit(bench.task(back.task), "confirm", seconds=1))
    (tally,) = chartmark.status(bench.store.path).acceptance
    assert (tally.tasks, tally.accepted, tally.added, tally.seconds) == (1, 4, 0, 5)
    assert bench.next_task() is None


def test_each_pair_is_asked_once_and_its_answer_stored(open_bench):
    gold = next(notes(1))
    bench = open_bench([replace(gold, relations=())])
    sheet = bench.next_task("pair")
    labels = {m.label: m.id for m in sheet.entities if m.id in sheet.pair}
    link = (
        Link(label="dose", head=labels["Dose"], tail=labels["Drug"])
        if "Dose" in labels
        else Link(label="causes", head=labels["Drug"], tail=labels["Sign"])
    )
    bench.save(sheet.task, edit(sheet, "confirm", relations=[link]))
    assert len(work_through(bench, unit="pair")) == 2
    (after,) = stored(bench.store.path).values()
    assert (len(after.judgements), [r.label for r in after.relations]) == (3, [link.label])
    assert after.entities == gold.entities


@pytest.mark.parametrize(
    ("fields", "links"),
    [
        ({"label": "Nope"}, []),
        ({"fragments": [(5, 999)]}, []),
        ({"fragments": [(5, 5)]}, []),
        ({"attributes": {"nope": "true"}}, []),
        ({}, [Link(label="dose", head="a", tail="missing")]),
        ({}, [Link(label="dose", head="a", tail="a")]),
        ({}, [Link(label="nope", head="a", tail="rash")]),
    ],
)
def test_a_bad_edit_changes_nothing(bench, fields, links):
    sheet = bench.next_task()
    odd = Mark(**{"id": "a", "label": "Drug", "fragments": [(5, 13)]} | fields)
    marks = [odd, mark(sheet, "rash", "Sign")]
    with pytest.raises(ChartmarkError) as caught:
        bench.save(sheet.task, edit(sheet, "confirm", entities=marks, relations=links))
    assert "warfarin" not in str(caught.value)
    assert bench.task(sheet.task) == sheet
