"""No edit is lost, and the page never says that one is saved when it is not."""

import re
from dataclasses import replace

import psutil
import pytest
from playwright.sync_api import expect

import chartmark
from chartmark.core import Document, EntityType
from chartmark.core.schema_file import schema_to_record
from chartmark.store import Store
from tests.browser.annotating import SCHEMA, Screen, hold, next_held, project_of
from tests.project.projects import rows

PUT = re.compile(r"/api/tasks/\d+$")


@pytest.fixture
def screen(tmp_path, serve, page):
    project = project_of(tmp_path, [Document("n", "warfarin gave a rash")])
    return Screen(page, serve(project), "note=n")


def test_saved_survives_a_kill_and_later_edits_wait_for_the_restart(screen, serve, context):
    screen.press("ArrowRight 1")
    screen.saved()
    screen.server.kill()
    screen.press("Escape ArrowLeft 3")
    expect(screen.page.locator("#saved")).to_have_text("Not saved")
    expect(screen.page.locator("#trouble")).to_contain_text("not answering")

    screen.server = serve(screen.server.project, screen.server.port)
    expect(screen.page.locator("#trouble")).to_contain_text("restarted")
    assert [entity["label"] for entity in screen.sheet()["entities"]] == ["Drug"]
    context.new_page().goto(screen.server.url)

    assert screen.stored() == {"warfarin Drug", "rash Sign"}
    assert screen.sheet()["state"] == "open"
    expect(screen.page.locator("#trouble")).to_be_hidden()


def test_a_failed_save_warns_and_outlasts_a_reload_without_storing_text(screen):
    page, warnings = screen.page, []
    page.route(PUT, lambda route: route.fulfill(status=503, json={"message": "The disk is full."}))
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    screen.press("ArrowRight 1")
    expect(page.locator("#trouble")).to_contain_text("The disk is full.")
    kept = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert "Drug" in kept
    assert "warfarin" not in kept

    page.reload()
    screen.ready()
    page.unroute(PUT)

    assert warnings == ["beforeunload"]
    assert screen.stored() == {"warfarin Drug"}
    assert page.evaluate("localStorage.length") == 0


def test_edits_are_drawn_first_and_sent_together_even_after_a_lost_reply(screen):
    page = screen.page
    held = hold(page, PUT, "PUT")
    screen.press("ArrowRight 1")
    first = next_held(page, held)
    screen.press("2 Escape ArrowLeft 3")
    assert screen.tags() == ["Dose", "Sign"]
    assert not held
    expect(page.locator("#saved")).to_have_text("Saving…")

    body = first.request.post_data_json
    assert body["seconds"] > 0
    screen.server.call("PUT", f"/tasks/{screen.task}", body)
    first.abort()
    for _ in ("stale", "again"):
        next_held(page, held).continue_()
    assert screen.stored() == {"warfarin Dose", "rash Sign"}


def test_a_refused_edit_is_taken_back_and_work_goes_on(screen):
    refusal = {"status": 400, "json": {"message": "Not that."}}
    screen.page.route(PUT, lambda route: route.fulfill(**refusal), times=1)
    screen.press("ArrowRight 1")
    expect(screen.page.locator("#message")).to_contain_text("Not that.")
    assert screen.tags() == []

    screen.press("ArrowLeft 3")
    assert screen.stored() == {"rash Sign"}


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("Keep this version", {"rash Sign"}),
        ("Use the saved version", {"warfarin Drug"}),
        ("Keep the changes from both", {"warfarin Drug", "rash Sign"}),
    ],
)
def test_two_tabs_are_offered_both_versions(screen, context, choice, expected):
    other = Screen(context.new_page(), screen.server, "note=n")
    other.press("ArrowRight 1")
    other.saved()
    screen.press("ArrowLeft 3")
    sides = screen.page.locator(".conflict section")
    expect(sides).to_contain_text(["rash", "warfarin"])
    screen.press("Enter Escape")
    assert other.stored() == {"warfarin Drug"}

    screen.page.get_by_role("button", name=choice).click()
    assert screen.stored() == expected


def test_an_enter_that_meets_a_conflict_confirms_nothing(screen, context):
    other = Screen(context.new_page(), screen.server, "note=n")
    other.press("ArrowRight 1")
    other.saved()
    held = hold(screen.page, PUT, "PUT")
    screen.press("ArrowLeft 3")
    stale = next_held(screen.page, held)
    screen.page.keyboard.press("Enter")
    stale.continue_()
    screen.page.get_by_role("button", name="Keep the changes from both").click()
    next_held(screen.page, held).continue_()

    assert screen.stored() == {"warfarin Drug", "rash Sign"}
    assert screen.sheet()["state"] == "open"


def test_a_new_label_is_shown_before_anything_is_confirmed_for_it(screen):
    labels = schema_to_record(replace(SCHEMA, entities=(*SCHEMA.entities, EntityType("Test"))))
    revision = screen.sheet()["schema_revision"]
    screen.server.call("PUT", "/schema", {"labels": labels, "revision": revision})
    screen.press("Enter")

    expect(screen.page.locator("#labels")).to_contain_text("Test")
    assert screen.sheet()["state"] == "open"
    screen.press("ArrowRight 4")
    assert screen.stored() == {"warfarin Test"}


def end_with(screen, action):
    if action == "flag":
        screen.page.keyboard.press("f")
        screen.page.get_by_label("What is the difficulty?").fill("Which rash?")
    screen.press("Enter")


@pytest.mark.parametrize(("action", "state"), [("confirm", "confirmed"), ("flag", "flagged")])
@pytest.mark.parametrize("outage", ["down", "reload", "frozen"])
def test_an_ending_is_sent_once_the_server_answers(screen, action, state, outage):
    page, task, server = screen.page, screen.task, psutil.Process(screen.server.process.pid)
    screen.press("ArrowRight 1")
    screen.saved()
    if outage == "frozen":
        server.suspend()
    else:
        page.route(PUT, lambda route: route.abort())
    try:
        end_with(screen, action)
        expect(page.locator("#saved")).to_have_text("Not saved")
        expect(page.locator("#trouble")).to_contain_text("is kept here")
        screen.press("Delete s")
    finally:
        server.resume()
    if outage == "reload":
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(page.locator("#trouble")).to_contain_text("is kept here")
    page.unroute(PUT)

    expect(page.locator("#empty")).to_contain_text("No whole notes are left")
    assert screen.stored(task) == {"warfarin Drug"}
    comment = "Which rash?" * (action == "flag")
    assert (screen.sheet(task)["state"], screen.sheet(task)["comment"]) == (state, comment)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Needs Linux's limits")
def test_a_confirmation_outlasts_a_disk_that_takes_no_more(screen):
    task, server = screen.task, psutil.Process(screen.server.process.pid)
    usual = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    screen.press("ArrowRight 1 Enter")
    expect(screen.page.locator("#trouble")).to_contain_text("Cannot use the project file")
    assert not screen.document().annotated

    server.rlimit(psutil.RLIMIT_FSIZE, usual)
    expect(screen.page.locator("#empty")).to_contain_text("No whole notes are left")
    assert (screen.stored(task), screen.document().annotated) == ({"warfarin Drug"}, True)
    with Store(screen.server.project) as store:
        assert rows(store, "PRAGMA integrity_check") == [("ok",)]


def test_a_note_that_is_erased_leaves_the_screen(screen):
    chartmark.erase(screen.server.project, note="n")
    expect(screen.page.locator("#empty")).to_contain_text("This note is no longer here")
    assert "warfarin" not in screen.page.content()
