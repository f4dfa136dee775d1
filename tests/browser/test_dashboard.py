import zipfile
from dataclasses import replace

from playwright.sync_api import expect

from chartmark.api.init import init
from tests.project.projects import add
from tests.wards import annotated_notes, ward

WORDS = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike oscar"
TEXTS = [f"Take aspirin 5 mg {word}, {word}s or {word}ed." for word in WORDS.split()]


def finish(server, action, comment=None):
    sheet = server.call("POST", "/tasks/next", {})
    edit = {key: sheet[key] for key in ("entities", "relations", "revision", "schema_revision")}
    edit |= {"action": action, "comment": comment, "seconds": 12}
    server.call("PUT", f"/tasks/{sheet['task']}", edit)
    return sheet["task"]


def test_an_empty_project_says_what_comes_next_and_why_training_stopped(serve, page, tmp_path):
    init(tmp_path / "p.chartmark")
    server = serve(tmp_path / "p.chartmark")
    stopped = {"state": "stopped", "failure": "Training stopped: no memory.", "model": None}
    page.route("**/api/training", lambda route: route.fulfill(json=stopped))
    page.goto(f"{server.origin}/dashboard?token={server.token}")

    expect(page.get_by_role("link", name="Set up the project")).to_be_visible()
    expect(page.get_by_text("Training stopped: no memory.")).to_be_in_viewport()
    expect(page.locator("#acceptance")).to_contain_text("Once you confirm")
    expect(page.locator("#rounds")).to_contain_text("Once you confirm")
    expect(page.get_by_role("button", name="Export model")).to_be_disabled()


def test_the_dashboard_follows_the_work_and_exports_it(serve, page, tmp_path):
    server = serve(ward(tmp_path, texts=TEXTS))
    server.wait_for(lambda: server.call("GET", "/training")["model"])
    flagged = finish(server, "flag", "Ask <b>Maria</b>")
    page.goto(f"{server.origin}/dashboard?token={server.token}")
    expect(page.locator("#labels").get_by_role("row", name="Amount")).to_have_text("Amount2too few")
    expect(page.locator("#versions")).to_contain_text("in use")
    expect(page.locator("#set-aside")).to_contain_text("Ask <b>Maria</b>")
    link = page.locator("#set-aside a")
    expect(link).to_have_attribute("href", f"/annotate?task={flagged}")
    link.focus()

    for _ in range(10):
        finish(server, "confirm")

    expect(page.locator("#totals")).to_contain_text("2 min10 tasks confirmed", timeout=10_000)
    expect(page.get_by_role("img", name="oldest first: 100%, 100%")).to_be_visible()
    expect(link).to_be_focused()
    newest, imported = (page.locator("#rounds tbody tr").nth(place) for place in (0, 1))
    expect(newest).to_contain_text("0 added, 0 deleted, 0 changed2 min")
    expect(imported).to_contain_text("Drug 6")
    expect(page.locator("#rounds")).to_contain_text("this project has no validation notes")

    held = [replace(note, id=f"v {note.id}", split="validation") for note in annotated_notes()]
    add(server.project, [*held[:2], held[2].bare()])
    expect(newest).to_contain_text("100%on 2 notes", timeout=20_000)
    another = page.get_by_role("link", name="Annotate another")
    expect(another).to_have_attribute("href", "/annotate?note=v%20done-2")

    page.get_by_label("Corpus format").select_option("conll")
    with page.expect_download() as corpus:
        page.get_by_role("button", name="Export corpus").click()
    assert corpus.value.suggested_filename.startswith("ward")
    expect(page.locator("#export-result .loss")).to_contain_text("relation")
    with page.expect_download() as model:
        page.get_by_role("button", name="Export model").click()
    with zipfile.ZipFile(model.value.path()) as archive:
        assert "config.json" in archive.namelist()
