from dataclasses import replace

from playwright.sync_api import expect

import chartmark
from chartmark import Document
from chartmark.runtime.process import local_user
from tests.browser.annotating import Screen
from tests.models.notes import note, notes, renamed
from tests.project.projects import add, answer, bare, make, stored
from tests.project.teams import PASSWORD, enrol

ONE = note("💊 <b>Took</b> [warfarin|Drug] [5 mg|Dose] for a [rash|Sign].", ("dose", 1, 0))


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_from_working_alone_to_a_team(serve, page, tmp_path):
    server = serve(make(tmp_path, bare(notes(3))))
    page.goto(f"{server.origin}/team?token={server.token}")
    expect(page.locator("#name")).to_have_value(local_user())
    for name in ("lead", "<i>bob"):
        page.locator("#name").fill(name)
        page.locator("#add #password").fill(PASSWORD)
        page.locator("#add button").click()
        if name == "lead":
            page.wait_for_url("**/login?next=/team")
            sign_in(page, name)
            page.wait_for_url(f"{server.origin}/team")
    expect(page.locator("#accounts")).to_contain_text("<i>bob")
    page.get_by_label("Role of <i>bob").press("ArrowDown")
    expect(page.get_by_role("button", name="Change role")).to_be_visible()
    assert [user.role for user in chartmark.list_users(server.project)] == ["annotator", "admin"]
    expect(page.locator("#address")).to_have_text(server.origin)
    expect(page.locator("#only-here")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    page.goto(f"{server.origin}/login?next=//other.example/")
    sign_in(page, "<i>bob")
    expect(page.locator("#reason")).to_contain_text("Calibration")
    expect(page.locator("nav a")).to_have_text(["Annotate", "Find", "Dashboard", "Team"])
    page.goto(f"{server.origin}/dashboard")
    expect(page.locator("#totals")).to_contain_text("Words confirmed")
    expect(page.locator(".notice.error")).to_have_count(0)
    page.goto(f"{server.origin}/setup")
    expect(page.locator("h1")).to_have_text("Set up needs the role of admin")


def test_a_reviewer_settles_side_by_side(serve, page, tmp_path):
    project = make(tmp_path, [ONE.bare()])
    enrol(project, ann="annotator", bob="annotator", cy="reviewer")
    other = ONE.map_entities(lambda e: replace(e, label="Drug") if e.label == "Sign" else e)
    for name, version in (("ann", replace(ONE, relations=())), ("bob", other)):
        with chartmark.Workbench(project, name) as bench:
            bench.save((sheet := bench.next_task()).task, answer(sheet, version))
    page.goto(f"{serve(project).origin}/review")
    sign_in(page, "cy")
    expect(page.locator(".version").first.locator("mark")).to_have_text(
        ["warfarinDrug", "5 mgDose", "rashSign"]
    )
    expect(page.locator("#agreement")).to_contain_text("ann and bob")
    page.get_by_role("button", name="All as bob").click()
    page.locator(".point").first.get_by_text("Sign").click()
    page.get_by_role("button", name="Settle").dblclick()
    expect(page.locator("#disputes")).to_contain_text("0 to settle. 1 settled")
    expect(page.locator(".notice.error")).to_have_count(0)
    settled = stored(project)["note"]
    assert (settled.entities, settled.relations) == (ONE.entities, ONE.relations)


def test_a_link_goes_with_its_dropped_entity_unasked(serve, page, tmp_path):
    project = make(tmp_path, [ONE.bare()])
    enrol(project, ann="reviewer", bob="annotator")
    undosed = ONE.map_entities(lambda e: None if e.label == "Dose" else e)
    for name, version in (("ann", undosed), ("bob", ONE)):
        with chartmark.Workbench(project, name) as bench:
            bench.save((sheet := bench.next_task()).task, answer(sheet, version))
    page.goto(f"{serve(project).origin}/review")
    sign_in(page, "ann")
    dose, link = (page.locator(".point").nth(place) for place in (0, 1))
    page.get_by_role("button", name="All as bob").click()
    expect(link).to_be_visible()
    dose.get_by_text("Not marked").click()
    expect(link).to_be_hidden()
    page.get_by_role("button", name="Settle").click()
    expect(page.locator("#settled .notice")).to_be_in_viewport()
    settled = stored(project)["note"]
    assert (settled.entities, settled.relations) == (undosed.entities, ())


def test_too_few_test_notes_lead_on_to_more(serve, page, tmp_path):
    test = renamed(notes(7, seed=1), "t", split="test")
    unread = bare(renamed(notes(1, seed=2), "v"), split="validation")
    server = serve(make(tmp_path, [*notes(12), test[0], *bare(test[1:], split="test"), *unread]))
    server.wait_for(lambda: server.call("GET", "/training")["model"])
    page.goto(f"{server.origin}/scores?token={server.token}")
    scores = page.locator("#scores")
    expect(scores).to_contain_text("You have finished 1 test note.")
    expect(page.get_by_role("link", name="Annotate a validation note")).to_be_visible()
    page.get_by_role("button", name="Score now").click()
    expect(scores).to_contain_text("Too few to tell: Dose, Drug and Sign.")
    expect(scores.locator("table")).to_have_count(1)
    page.get_by_label("Rows with too few to tell").check()
    expect(scores).to_contain_text("Specificity")

    page.set_viewport_size({"width": 1024, "height": 768})
    scores.get_by_role("link", name="Annotate more").click()
    expect(page.locator("#reason")).to_contain_text("A test note")
    expect(page.locator("#source a")).to_have_count(0)
    expect(page.get_by_role("link", name="Set up")).to_be_in_viewport(ratio=1)


def test_scores_errors_a_sample_and_the_record(serve, page, tmp_path):
    held = [
        replace(d, patient=d.id, meta={"site": "AB"[n % 2]})
        for n, d in enumerate(renamed(notes(24, seed=1), "t", split="test"))
    ]
    odd = [
        replace(ONE, id=split, patient=split, split=split).confirmed()
        for split in ("test", "validation")
    ]
    missed = [d.map_entities(lambda e: None if e.label == "Drug" else e) for d in odd]
    project = make(
        tmp_path, [*notes(12), *held, *missed, *bare(renamed(notes(9, 2), "u"), split="test")]
    )
    server = serve(project)
    page.goto(f"{server.origin}/dashboard?token={server.token}")
    expect(page.locator("#outlook")).to_contain_text("under 50 examples")
    page.get_by_role("button", name="Score now").click()
    expect(page.locator("#scores")).to_contain_text("25 test notes of 25 patients")

    page.goto(f"{server.origin}/scores")
    expect(page.locator("#errors")).to_contain_text("<b>Took</b> warfarin")
    expect(page.locator("#scores")).to_contain_text("Does the patient have it?")
    page.get_by_label("Rows with too few to tell").check()
    page.locator("#margin").select_option("0.02")
    expect(page.locator("#scores tr", has_text="causes")).to_contain_text("about ")
    page.locator("#by").select_option("site")
    page.get_by_role("button", name="Score now").click()
    expect(page.locator("#group option")).to_have_text(["all", "(blank)", "A", "B"])
    page.locator("#group").select_option("A")
    expect(page.locator("#scores")).to_contain_text("the 12 test notes whose site is A")
    page.locator("#error-split").select_option("test")
    page.get_by_role("button", name="Look anyway").click()
    expect(page.locator("#errors a").first).to_have_text("test")

    page.get_by_text("Choose an event").click()
    page.locator("#event").get_by_label("Sign").check()
    page.get_by_role("button", name="Sort the test notes").click()
    page.get_by_role("button", name="Draw").click()
    expect(page.get_by_role("link", name="Annotate the sample")).to_be_visible()
    screen = Screen(page, server, "queue=sample")
    expect(page.locator("#labels button")).to_have_text(["3Sign"])
    first = screen.task
    screen.press("Enter")
    assert screen.task != first

    screen.saved()
    page.goto(f"{server.origin}/record")
    page.locator("#action").select_option("look at test errors")
    expect(page.locator("#events tr")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert "errors were opened 1 time" in report
    assert "min of active time" in report
    add(project, [Document(id, "Well.", patient=id) for id in ("T0", "t00")])
    page.get_by_label("Its id").fill("t0")
    page.get_by_role("button", name="Erase…").click()
    expect(page.get_by_role("dialog")).to_contain_text("This removes 3 notes")
    page.get_by_label("Erase T0 too").uncheck()
    expect(page.get_by_role("dialog")).to_contain_text("This removes 2 notes")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#erase-result")).to_contain_text("Erased 2 notes")
    assert {"t0", "t00", "T0"} & stored(project).keys() == {"T0"}
