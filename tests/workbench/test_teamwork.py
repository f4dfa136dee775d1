import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import chartmark
from chartmark.api.agreement import read_agreement
from chartmark.core import ChartmarkError, EntityType, Schema
from chartmark.core.errors import ForbiddenError
from chartmark.project.configuration import SettingsChange, change_settings
from chartmark.project.live_model import LiveModel
from chartmark.runtime.process import local_user
from chartmark.store import leases
from chartmark.workbench.annotate.edits import StaleEditError
from chartmark.workbench.annotate.queues import TakenError
from chartmark.workbench.learn.trainer import Trainer
from chartmark.workbench.review import disputes
from chartmark.workbench.review.disputes import SettledError, accept_single, read_dispute
from tests.models.notes import SCHEMA, note, notes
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
    stored,
    suggested,
)
from tests.project.teams import PASSWORD, enrol

GOLD = {d.id: d for d in notes(200, seed=1)}
ONE = note("Took [warfarin|Drug] [5 mg|Dose] for a [rash|Sign].", ("dose", 1, 0), ("causes", 0, 2))


@pytest.fixture
def team(open_bench):
    def make(documents, **choices):
        ann = open_bench([*notes(8), *bare(documents)])
        enrol(ann.store.path, ann="annotator", bob="annotator", cy="reviewer")
        change_settings(ann.store, SettingsChange(**choices), "cy")
        Trainer(ann.store).step()
        return ann, ann.by("bob"), ann.by("cy")

    return make


def confirm(bench, gold):
    sheet = bench.next_task()
    bench.save(
        sheet.task,
        answer(sheet, gold if isinstance(gold, chartmark.Document) else gold[sheet.note]),
    )
    return sheet


def settle(bench, *choices):
    disputes.settle(bench.store, 1, choices, config(bench.store).schema_revision, "cy")


def later(monkeypatch):
    now = time.time() + 60 * leases.MINUTES + 1
    monkeypatch.setattr(time, "time", lambda: now)


def test_people_who_ask_at_once_get_different_notes_and_no_text_twice(team):
    ann, *_ = team(GOLD.values(), calibration=0, double_share=0)
    people = [ann.by(f"p{n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert len({sheet.note for sheet in pool.map(lambda p: p.next_task(), people)}) == 8
        done = pool.map(lambda person: [confirm(person, GOLD) for _ in range(8)], people)
        texts = [passage(sheet) for sheets in done for sheet in sheets]
    assert len(set(texts)) == len(texts) == 64


def test_a_lease_keeps_others_out_until_it_lapses(team, monkeypatch):
    ann, bob, _ = team([ONE], calibration=0, double_share=0)
    sheet = ann.next_task()
    ann.save(sheet.task, edit(sheet, entities=[mark(sheet, "rash", "Sign")], relations=[]))
    assert bob.next_task() is bob.next_task("note") is None
    for opening in (lambda: bob.task(sheet.task), lambda: bob.open_note("note")):
        with pytest.raises(TakenError, match="ann is working on this note"):
            opening()
    later(monkeypatch)
    taken = bob.next_task()
    assert (taken.task, [m.label for m in taken.entities]) == (sheet.task, ["Sign"])
    assert ann.next_task() is None


def test_calibration_and_then_a_share_are_done_twice_without_suggestions(team):
    ann, bob, _ = team(GOLD.values(), calibration=3, double_share=0.25)
    done = [[confirm(person, GOLD) for person in (ann, bob)] for _ in range(60)]
    ours, theirs = zip(*done, strict=True)
    assert all(s.blind and s.reason.startswith("Calibration") for s in (*ours[:3], *theirs[:3]))
    blind = [[(s.note, s.start) for s in sheets if s.blind] for sheets in (ours, theirs)]
    assert blind[0][:10] == blind[1][:10]
    singles = sum(not s.blind for s in (*ours, *theirs))
    assert 0.12 < (len(blind[0]) - 3) / (len(blind[0]) - 3 + singles) < 0.38
    assert all(bool(s.entities) != s.blind for s in (*ours, *theirs))
    found = chartmark.agreement(ann.store.path, part="calibration").overall
    assert (found.texts, found.annotators, found.entities.overall.f1) == (3, ("ann", "bob"), 1)


def test_a_version_is_private_and_teaches_nothing_until_it_is_settled(team):
    ann, bob, cy = team([ONE])
    first = confirm(ann, ONE)
    second = bob.next_task()
    assert (second.start, second.end, second.entities) == (first.start, first.end, [])
    marks = [mark(second, "warfarin", "Drug"), mark(second, "5 mg", "Dose")]
    assert bob.suggest_links(second.task, marks, "5 mg") == []
    for peek in (lambda: bob.task(first.task), lambda: cy.save(first.task, edit(first))):
        with pytest.raises(ForbiddenError):
            peek()
    with pytest.raises(TakenError, match="Two people"):
        bob.open_note("note")
    assert cy.next_task() is None

    other = note("[Took|Sign] [warfarin|Drug] [5|Dose] mg for a [rash|Sign].", ("dose", 2, 1))
    confirm(bob, other)
    assert not stored(ann.store.path)["note"].annotated
    assert "note" not in {lesson.id for lesson in LiveModel(ann.store).learn()[1]}
    with pytest.raises(ChartmarkError, match="can no longer change"):
        ann.save(first.task, edit(ann.task(first.task), entities=[], relations=[]))
    points = [(p.first.says, p.second.says) for p in read_dispute(ann.store, 1).points]
    assert points == [("", "Sign"), ("Dose", "Dose"), ("causes: warfarin → rash", "")]

    settle(cy, "first", "second", "first")
    settled = stored(ann.store.path)["note"]
    assert [e.quote(ONE.text) for e in settled.entities] == ["warfarin", "5", "rash"]
    assert [r.label for r in settled.relations] == ["causes", "dose"]
    assert SCHEMA.fully_reviewed(settled)
    assert "note" in {lesson.id for lesson in LiveModel(ann.store).learn()[1]}
    assert chartmark.agreement(ann.store.path).overall.entities.overall.f1 == pytest.approx(4 / 7)
    with pytest.raises(SettledError):
        settle(cy, "first", "first", "first")


def test_a_kept_link_needs_its_entity(team):
    ann, bob, cy = team([ONE])
    confirm(ann, ONE)
    confirm(bob, ONE.map_entities(lambda e: None if e.label == "Sign" else e))
    with pytest.raises(ChartmarkError, match="needs an entity that you dropped"):
        settle(cy, "second", "first")
    with pytest.raises(ChartmarkError, match="each of the 2"):
        settle(cy, "second")
    assert not stored(ann.store.path)["note"].annotated


def test_versions_that_agree_need_no_reviewer_and_a_repeated_save_is_one(team):
    ann, bob, _ = team([ONE])
    confirm(ann, ONE)
    sheet = confirm(bob, ONE)
    events = rows(ann.store, "SELECT * FROM history")
    bob.save(sheet.task, answer(sheet, ONE))
    assert rows(ann.store, "SELECT * FROM history") == events
    with pytest.raises(StaleEditError):
        bob.save(sheet.task, edit(sheet))
    assert stored(ann.store.path)["note"].relations == ONE.relations
    assert rows(ann.store, "SELECT DISTINCT author FROM annotations WHERE note = 9") == [
        ("ann and bob",)
    ]


@pytest.mark.parametrize("how", ["skip", "lapse"])
def test_a_second_version_that_never_comes_goes_to_somebody_else(team, monkeypatch, how):
    ann, bob, cy = team([ONE])
    confirm(ann, ONE)
    sheet = bob.next_task()
    bob.save(sheet.task, edit(sheet, "skip")) if how == "skip" else later(monkeypatch)
    assert confirm(cy, ONE).task != sheet.task
    assert bob.next_task() is None
    with pytest.raises(ChartmarkError, match="have been compared"):
        bob.save(sheet.task, answer(sheet, ONE))
    assert chartmark.agreement(ann.store.path).overall.annotators == ("ann", "cy")


def test_one_who_works_alone_is_not_held_up_for_ever(team):
    ann, _, cy = team(GOLD.values(), double_share=1)
    sheets = [confirm(ann, GOLD) for _ in range(22)]
    assert [bool(suggested(sheet)) for sheet in sheets] == [False] * 20 + [True] * 2
    before = chartmark.status(ann.store.path).confirmed_words
    assert accept_single(cy.store, "cy") == 20
    gained = sum(len(passage(sheet).split()) for sheet in sheets[:20])
    assert chartmark.status(ann.store.path).confirmed_words == before + gained


def test_versions_follow_a_rename_and_vouch_only_for_labels_that_both_knew(team):
    ann, bob, _ = team([ONE])
    confirm(ann, replace(ONE, relations=()))
    names = ("Medicine", "Dose", "Sign", "Site")
    relabel(ann.store, Schema(tuple(map(EntityType, names))), entities={"Drug": "Medicine"})
    renamed = note("Took [warfarin|Medicine] [5 mg|Dose] for a [rash|Sign].")
    confirm(bob, renamed)
    settled = stored(ann.store.path)["note"]
    assert (settled.entities, settled.reviewed[0].entities) == (renamed.entities, {*names[:3]})


@pytest.mark.parametrize("other_version", ["bob", "cy"])
def test_a_reviewer_opens_and_finishes_a_flagged_version(team, other_version):
    ann, bob, cy = team([ONE])
    confirm(ann.by(other_version), ONE)
    flagged = ann.next_task()
    marks = [mark(flagged, "rash", "Sign")]
    ann.save(flagged.task, edit(flagged, "flag", entities=marks, comment="Is it?"))
    with pytest.raises(ForbiddenError):
        bob.task(flagged.task)
    sheet = cy.task(flagged.task)
    assert (sheet.comment, [m.label for m in sheet.entities]) == ("Is it?", ["Sign"])
    cy.save(sheet.task, answer(sheet, ONE))
    assert stored(ann.store.path)["note"].entities == ONE.entities
    assert bool(read_agreement(ann.store)) == (other_version == "bob")


def test_only_a_reviewer_changes_what_was_settled(team):
    ann, bob, cy = team([])
    add(ann.store.path, bare([ONE], split="test"))
    for person in (ann, bob):
        person.save((sheet := person.next_task("test")).task, answer(sheet, ONE))
    sheet = ann.open_note("note")
    for change in ({"relations": []}, {"entities": [*sheet.entities, mark(sheet, "Took", "Sign")]}):
        with pytest.raises(ForbiddenError, match="only a reviewer"):
            ann.save(sheet.task, edit(sheet, **change))
    ann.save(sheet.task, edit(sheet, "flag", comment="Not a cause."))
    cy.save(sheet.task, edit(cy.task(sheet.task), "confirm", relations=[]))
    assert not stored(ann.store.path)["note"].relations


def test_work_done_alone_goes_with_the_first_account(open_bench, tmp_path):
    alone = open_bench(bare(notes(2))).by(local_user())
    gold, project = {d.id: d for d in notes(2)}, alone.store.path
    first = confirm(alone, gold)
    chartmark.add_user(project, "Dr Who", PASSWORD)
    confirm(account := alone.by("Dr Who"), gold)
    assert account.task(first.task).state == "confirmed"
    chartmark.report(project, tmp_path / "report.html")
    assert "1 annotator confirmed 2 tasks" in (tmp_path / "report.html").read_text("utf-8")
