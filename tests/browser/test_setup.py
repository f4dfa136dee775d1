import pytest
from playwright.sync_api import expect

from chartmark.api.init import init
from tests.wards import ENTITIES, ward


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def save(page):
    button(page, "Save labels").click()
    expect(page.locator("#unsaved")).to_be_hidden()


def counts(server):
    status = server.call("GET", "/status")
    return status["entities"], status["relations"]


@pytest.fixture
def server(serve, page, tmp_path):
    """A project with work in it, open at its labels."""
    server = serve(ward(tmp_path))
    page.goto(f"{server.origin}/setup?token={server.token}#labels")
    return server


def test_from_an_empty_project_to_ready(serve, page, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "a&b #1.txt").write_bytes("Tomó Lasix 40 mg.".encode("cp1252"))
    (notes / "b.txt").write_bytes(b"Sin cambios.")
    (notes / "scan.pdf").write_bytes(b"%PDF")
    (tmp_path / "list.csv").write_bytes(b"left;right\none;lasix\n")
    init(tmp_path / "p.chartmark", test_share=0)
    server = serve(tmp_path / "p.chartmark")
    page.goto(server.url)
    start = button(page, "Start annotating").first
    expect(page.locator("#missing")).to_have_text("Add some notes first.")
    expect(start).to_be_disabled()

    with page.expect_file_chooser() as chooser:
        button(page, "Choose a folder").press("Enter")
    chooser.value.set_files(notes)
    button(page, "Import notes").press("Enter")
    result = page.locator("#import-result")
    expect(result).to_contain_text("a&b #1.txt: This file is not utf-8 text")
    page.locator("#encoding").select_option("cp1252")
    button(page, "Import notes").click()
    expect(result).to_contain_text("Added 2 notes.")
    expect(result).to_contain_text("skipped (.pdf)")

    page.get_by_role("link", name="Next: language").click()
    page.get_by_role("combobox", name="Language").select_option(label="Spanish")
    page.get_by_role("link", name="Next: labels").click()
    page.get_by_role("button", name="Medications and adverse events").click()
    expect(start).to_be_enabled()
    field(page, "How far apart related things can be").select_option("0")
    page.get_by_role("link", name="Next: guidelines").click()
    field(page, "Your guidelines").fill("Mark <all> drugs.")
    page.get_by_role("link", name="Next: head start").click()
    page.locator("#terms-file").set_input_files(tmp_path / "list.csv")
    page.get_by_label("Term column").select_option("right")
    button(page, "Add terms").click()
    expect(page.locator("#term-lists")).to_contain_text("Drug: 1 term")
    with page.expect_request("**/annotate"):
        start.click()

    project = server.call("GET", "/project")
    assert project["labels"] == server.call("GET", "/templates")["medication"]
    assert (project["language"], project["distance"]) == ("es", 0)
    assert project["guidelines"] == "Mark <all> drugs."


def test_dropped_files_are_imported_and_every_split_is_told(serve, page, tmp_path):
    init(tmp_path / "p.chartmark", test_share=0.3)
    server = serve(tmp_path / "p.chartmark")
    page.goto(server.url)
    files = page.evaluate_handle(
        """() => {
          const files = new DataTransfer();
          for (let n = 0; n < 40; n++) files.items.add(new File([`Note ${n}.`], `${n}.txt`));
          return files;
        }"""
    )
    page.get_by_text("Drop files").click()
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    button(page, "Import notes").click()

    expect(page.locator("#notes-state")).to_have_text("✓ 40 notes")
    lines = page.locator("#import-result li")
    expect(lines).to_have_count(3)
    told = sorted(int(line.split()[0]) for line in lines.all_inner_texts())
    assert told == sorted(server.call("GET", "/status")["splits"].values())


def test_renaming_merging_and_retiring_lose_no_work(server, page):
    field(page, "Name of Drug").fill("Dose")
    button(page, "Save labels").click()
    expect(page.locator("#unsaved")).to_contain_text("There are two called “Dose”")
    field(page, "Name of Drug").fill("<b>Medicine")
    expect(page.locator("#unsaved")).to_contain_text("<b>Medicine, with its 6 annotations")
    expect(button(page, "Start annotating").first).to_be_disabled()
    save(page)
    assert counts(server) == ({"Amount": 2, "Dose": 4, "<b>Medicine": 6}, {"gives": 6})

    button(page, "Merge Amount").click()
    page.get_by_label("Merge into").select_option(label="Dose")
    expect(page.get_by_role("dialog")).to_contain_text("2 confirmed annotations and Dose has 4")
    expect(page.get_by_label("Keep the work")).to_be_checked()
    button(page, "Merge and save").click()
    expect(field(page, "Name of Amount")).to_have_count(0)
    merged = {"Dose": 6, "<b>Medicine": 6}, {"gives": 6}
    assert counts(server) == merged

    button(page, "Retire Dose").click()
    expect(page.get_by_role("dialog")).to_contain_text("6 confirmed annotations will be kept")
    button(page, "Retire").click()
    save(page)
    assert counts(server) == ({"<b>Medicine": 6}, {})

    page.reload()
    button(page, "Restore Dose (6)").click()
    save(page)
    assert counts(server) == merged


def test_a_template_asks_before_it_retires_anything(server, page):
    page.get_by_text("Start from a template").click()
    template = page.get_by_role("button", name="Medications and adverse events")
    template.click()
    expect(page.get_by_role("dialog")).to_contain_text("Dose (4 confirmed annotations)")
    page.keyboard.press("Escape")
    expect(page.locator("#unsaved")).to_be_hidden()

    template.click()
    button(page, "Keep them too").click()
    save(page)
    assert counts(server)[0].items() >= {**ENTITIES, "ADE": 0}.items()

    page.get_by_text("Start from a template").click()
    template.click()
    button(page, "Retire them").click()
    save(page)
    assert "Dose" not in counts(server)[0]
    assert server.call("GET", "/schema/usage")["entities"] == ENTITIES


def test_new_labels_get_exactly_what_was_chosen(server, page):
    button(page, "Add entity label").press("Enter")
    page.keyboard.type("Reason")
    keys = field(page, "Key for new entity label")
    assert not any(key.islower() for key in keys.locator("option").all_inner_texts())
    keys.select_option("R")
    button(page, "Add relation").press("Enter")
    page.keyboard.type("explains")
    field(page, "Pairs linked by new relation").click()
    field(page, "Reason to Drug").check()
    field(page, "Dose to Amount").check()
    button(page, "Done").click()
    expect(field(page, "Pairs linked by explains")).to_be_focused()
    button(page, "Add attribute").press("Enter")
    page.keyboard.type("status")
    field(page, "Values, between commas, of new attribute").fill("on, off,")
    field(page, "Labels for new attribute").click()
    page.get_by_role("dialog").get_by_label("Drug").check()
    button(page, "Done").click()
    expect(field(page, "Labels for status")).to_have_text("Drug")
    save(page)

    labels = server.call("GET", "/project")["labels"]
    assert labels["entities"][-1].items() >= {"name": "Reason", "key": "R"}.items()
    assert labels["relations"][-1]["arguments"] == [["Reason", "Drug"], ["Dose", "Amount"]]
    assert labels["attributes"] == [{"name": "status", "labels": ["Drug"], "values": ["on", "off"]}]


def test_a_researcher_changes_the_strategy(serve, page, tmp_path):
    server = serve(ward(tmp_path))
    page.goto(f"{server.origin}/setup?token={server.token}#labels")
    page.get_by_text("For researchers").click()
    page.get_by_label("Strategy").select_option("batch-lc")
    expect(page.locator("#strategy-saved")).to_have_text("Saved")
    assert server.call("GET", "/project")["strategy"] == "batch-lc"


def test_negation_and_the_like_are_one_click_for_the_main_labels(server, page):
    field(page, "Main label: Drug").check()
    button(page, "Add negation and the like").click()
    save(page)
    attributes = server.call("GET", "/project")["labels"]["attributes"]
    assert [(kind["name"], kind["labels"]) for kind in attributes] == [
        (name, ["Drug"]) for name in ("negated", "hypothetical", "historical", "other_person")
    ]
    expect(button(page, "Add negation and the like")).to_have_count(0)
