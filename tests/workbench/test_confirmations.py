"""Corrections, flags and take-backs change what a person meant them to, and nothing else."""

from dataclasses import replace

import pytest

import chartmark
from chartmark.core import AttributeType, ChartmarkError, Document, Review
from chartmark.core.coverage import Coverage
from chartmark.store import annotations
from chartmark.store import notes as stored_notes
from chartmark.workbench.annotate import search
from chartmark.workbench.annotate.sheets import Link, Mark
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import SCHEMA, found, note, notes
from tests.project.projects import add, answer, bare, edit, mark, rows, stored, suggested, table

DENIABLE = replace(SCHEMA, attributes=(AttributeType("negated", ("Sign",)),))
THREE = note("Gave [warfarin|Drug] sodium [1 mg|Dose], [2 mg|Dose] or [3 mg|Dose].")
FAR = Document(
    "note",
    "Warfarin was begun on the ward in March. He slept well through all of that week. "
    "A rash came on the left arm in April.",
)


def kept(bench):
    return stored(bench.store.path)["note"]


def save(bench, sheet, action="save", **changes):
    sheet.revision = bench.save(sheet.task, edit(sheet, action, **changes))


def ask_for(bench, start=0):
    place = search.Place(note="note", start=start)
    return bench.task(*search.request_passages(bench.store, [place], "Wanted.").tasks)


def with_drug(sheet, **changes):
    return [m.model_copy(update=changes) if m.label == "Drug" else m for m in sheet.entities]


@pytest.fixture
def answered(open_bench):
    """Three pairs of one drug, each with a link, and the last of their tasks."""
    unlinked = Review(0, len(THREE.text), relations=frozenset())
    bench = open_bench([replace(THREE, reviewed=(unlinked,))])
    for _ in range(3):
        sheet = bench.next_task("pair")
        link = Link(label="dose", head=sheet.pair[1], tail=sheet.pair[0])
        save(bench, sheet, "confirm", relations=[*sheet.relations, link])
    return bench, bench.task(sheet.task)


@pytest.mark.parametrize("ids", ["the sheet's", "a script's own"])
def test_a_resized_entity_keeps_its_id_its_links_and_its_answers(answered, ids):
    bench, sheet = answered
    before, wider = kept(bench), with_drug(sheet, fragments=[(5, 20)])
    prefix = "" if ids == "the sheet's" else "mine-"
    marks = [m.model_copy(update={"id": prefix + m.id}) for m in wider]
    links = [
        Link(label="dose", head=prefix + r.head, tail=prefix + r.tail) for r in sheet.relations
    ]
    save(bench, sheet, entities=marks, relations=links)
    now = bench.task(sheet.task)
    assert ([m.id for m in now.entities], now.pair) == ([m.id for m in sheet.entities], sheet.pair)
    assert [r.tail.quote(THREE.text) for r in kept(bench).relations] == ["warfarin sodium"] * 3
    assert (len(kept(bench).judgements), bench.next_task("pair")) == (3, None)
    save(bench, sheet)
    assert kept(bench) == before


@pytest.mark.parametrize("slip", ["remove", "relabel"])
def test_undo_brings_back_what_hung_on_an_entity(answered, slip):
    bench, sheet = answered
    before = kept(bench)
    marks = sheet.entities[1:] if slip == "remove" else with_drug(sheet, label="Sign")
    save(bench, sheet, entities=marks, relations=[])
    assert not kept(bench).relations
    save(bench, sheet)
    assert kept(bench) == before


def test_an_entity_that_is_marked_anew_has_no_answers(answered):
    bench, sheet = answered
    save(bench, sheet, entities=sheet.entities[1:], relations=[])
    marks = [*sheet.entities[1:], mark(sheet, "warfarin", "Drug")]
    for _ in range(2):  # The second time, as when the reply was lost.
        save(bench, sheet, "confirm", entities=marks, relations=[])
        assert (len(kept(bench).entities), kept(bench).judgements) == (4, ())


def test_no_link_is_suggested_again_for_a_pair_that_was_answered(open_bench):
    gold = next(notes(1, seed=3))
    bench = open_bench([*notes(12), replace(gold, id="note", relations=())])
    Trainer(bench.store).step()
    bench.suggester.refresh()
    sheet = bench.open_note("note")
    drug, dose, *_ = sheet.entities
    start, end = dose.fragments[0]
    shorter = dose.model_copy(update={"fragments": [(start, end - 3)]})
    assert bench.suggest_links(sheet.task, [drug, shorter], dose.id) == []
    save(bench, sheet, entities=[drug])
    anew = dose.model_copy(update={"id": "new"})
    assert [r.label for r in bench.suggest_links(sheet.task, [drug, anew], "new")] == ["dose"]


def test_a_link_out_of_a_passage_outlasts_a_resize_of_its_far_end(open_bench):
    bench = open_bench([FAR])
    sheet = ask_for(bench)
    marks = [mark(sheet, "Warfarin", "Drug"), mark(sheet, "rash", "Sign")]
    links = [Link(label="causes", head="Warfarin", tail="rash")]
    save(bench, sheet, "confirm", entities=marks, relations=links)
    other = ask_for(bench, 45)
    drug, rash = other.entities
    save(bench, other, "skip", entities=[drug, rash.model_copy(update={"fragments": [(81, 87)]})])
    assert [r.tail.quote(FAR.text) for r in kept(bench).relations] == ["A rash"]


def test_a_part_outside_the_passage_confirms_no_text_between(open_bench):
    bench = open_bench([FAR], schema=DENIABLE)
    sheet = ask_for(bench)
    parts = Mark(id="a", label="Sign", fragments=[(0, 8), (83, 87)])
    save(bench, sheet, "confirm", entities=[parts])
    assert [(r.start, r.end) for r in kept(bench).reviewed] == [(sheet.start, sheet.end)]
    assert not Coverage(kept(bench)).entity((((44, 49),), "Sign"))
    assert [(row["text"], row["assertion"]) for row in table(bench.store.path)] == [
        ("Warfarin rash", "affirmed")
    ]


def test_a_proposed_attribute_is_not_answered_with_no_in_confirmed_text(open_bench):
    bench = open_bench([Document("note", "No rash, but a cough.")], schema=DENIABLE)
    sheet = bench.next_task()
    cough = mark(sheet, "cough", "Sign")
    save(bench, sheet, "confirm", entities=[cough])
    marks = [cough, mark(sheet, "rash", "Sign", proposed={"negated": "true"})]
    for action, expected in (("save", "not assessed"), ("confirm", "negated")):
        save(bench, sheet, action, entities=marks)
        assert [row["assertion"] for row in table(bench.store.path)] == [expected, "affirmed"]


def test_a_flag_outlasts_a_skip_and_clears_when_its_text_is_confirmed_elsewhere(open_bench):
    bench = open_bench()
    add(bench.store.path, [THREE], kind="suggestions")
    flagged = bench.next_task()
    for action in ("flag", "skip"):
        save(bench, flagged, action, comment="Which?")
    assert [task["state"] for task in chartmark.status(bench.store.path).set_aside] == ["flagged"]
    again = ask_for(bench)
    save(bench, again, "confirm", entities=again.entities[:1])
    assert chartmark.status(bench.store.path).set_aside == []
    old = bench.task(flagged.task)
    assert (old.state, suggested(old), len(old.entities)) == ("closed", [], 1)


@pytest.mark.parametrize(("action", "state"), [("reopen", "open"), ("flag", "flagged")])
def test_a_confirmation_can_be_taken_back_and_given_again(open_bench, action, state):
    gold = replace(next(notes(1)), id="note")
    bench = open_bench(bare([gold]))
    sheet = ask_for(bench)
    bench.save(sheet.task, answer(sheet, gold))
    before, trainer = kept(bench), Trainer(bench.store)
    trainer.step()
    save(bench, bench.task(sheet.task), action)
    trainer.step()
    assert (kept(bench).annotated, rows(bench.store, "SELECT * FROM archive_parts")) == (False, [])
    back = bench.task(sheet.task)
    assert (back.state, len(back.entities), suggested(back)) == (state, 2, [])
    assert chartmark.status(bench.store.path).confirmed_words == 0
    save(bench, back, "confirm")
    assert kept(bench) == before


def test_taking_back_a_whole_note_leaves_the_passages_that_were_confirmed_by_themselves(open_bench):
    gold = replace(next(notes(1)), id="note")
    bench = open_bench(bare([gold]))
    for sheet in (ask_for(bench), None):
        sheet = sheet or bench.open_note("note")
        bench.save(sheet.task, answer(sheet, gold))
    save(bench, bench.task(sheet.task), "reopen")
    assert found(kept(bench)) == found(gold)[:2]


def test_whoever_takes_a_passage_back_has_not_confirmed_the_rest(open_bench):
    bench = open_bench([FAR])
    sheet = ask_for(bench)
    save(bench, sheet, "confirm")
    with bench.store.writing() as db:
        loaded = stored_notes.load(db, stored_notes.number_of(db, "note"))
        annotations.save(db, loaded, FAR.confirmed(), SCHEMA, "kim", "import")
    query = "SELECT author FROM annotations WHERE kind = 'review' ORDER BY body"
    save(bench, bench.task(sheet.task), "reopen")
    assert rows(bench.store, query) == [("kim",)]
    save(bench, bench.task(sheet.task), "confirm")
    assert rows(bench.store, query) == [(bench.author,), ("kim",)]


def test_a_task_that_was_never_opened_cannot_be_confirmed(open_bench):
    bench = open_bench([FAR])
    (task,) = search.request_passages(bench.store, [search.Place(note="note", start=0)], "").tasks
    with pytest.raises(ChartmarkError, match="Cannot confirm a task that is waiting"):
        bench.save(task, edit(bench.open_note("note"), "confirm"))


def test_what_was_asked_for_comes_before_a_task_that_opened_by_itself(open_bench):
    bench = open_bench([FAR, *bare(notes(5))])
    first = bench.next_task()
    wanted = search.Place(note="note", start=45 * ((first.note, first.start) != ("note", 41)))
    (task,) = search.request_passages(bench.store, [wanted], "Wanted.").tasks
    sheet = bench.next_task()
    assert sheet.task == task != first.task
    save(bench, sheet, "confirm")
    assert bench.next_task().task == first.task


def test_a_persons_mark_with_a_score_is_no_suggestion(open_bench):
    scored = THREE.map_entities(lambda entity: replace(entity, score=0.7))
    bench = open_bench([replace(scored, reviewed=(Review(0, 13),))])
    Trainer(bench.store).step()
    sheet = bench.open_note("note")
    assert suggested(sheet) == []
    save(bench, sheet, "confirm")
    assert rows(bench.store, "SELECT suggested, accepted FROM tasks WHERE finished") == [(0, 0)]
