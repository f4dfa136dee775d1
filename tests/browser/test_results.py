import zipfile
from datetime import date

import openpyxl
from playwright.sync_api import expect

import chartmark
from chartmark.core import Document
from tests.browser.annotating import Screen
from tests.project.projects import add
from tests.wards import scratch_folders, ward

TEXTS = ["Take aspirin 5 mg <b>today</b>.", "Take warfarin 3 mg.", "All is well."]


def test_tables_are_made_browsed_corrected_and_downloaded(serve, page, tmp_path):
    project = ward(tmp_path, texts=TEXTS)
    blind = Document("blind", "Take aspirin 9 mg.", split="test")
    chartmark.write([blind], tmp_path / "blind.jsonl", "jsonl")
    chartmark.import_notes(project, tmp_path / "blind.jsonl")
    (tmp_path / "list.csv").write_text("term,concept,group\naspirin,ASA,antiplatelet\n")
    server = serve(project)
    server.wait_for(lambda: server.call("GET", "/training")["model"])
    page.goto(f"{server.origin}/results?token={server.token}")
    page.get_by_label("Concept list").set_input_files(tmp_path / "list.csv")
    page.get_by_role("button", name="Make tables").click()

    page.get_by_label("Filter the findings").fill("ANTIPLATELET predicted")
    expect(page.locator("#total")).to_have_text("1 finding")
    expect(page.locator("#rows")).to_contain_text("<b>today</b>")
    expect(page.get_by_role("link", name="add negation to your labels")).to_be_visible()
    expect(page.locator("#rows")).not_to_contain_text("not assessed")
    page.get_by_role("button", name="Wrong").click()
    expect(page.get_by_role("link", name="In the queue")).to_be_visible()
    sheet = server.call("POST", "/tasks/next", {})
    assert (sheet["text"], sheet["reason"]) == (TEXTS[0], "You marked its row as wrong.")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download tables").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["tables.xlsx"]
        header, *rows = openpyxl.load_workbook(archive.open("tables.xlsx"))["heads"].values
    sources = {row[0]: row[header.index("source")] for row in rows}
    assert sources["blind"] == "predicted"
    assert "confirmed" in sources.values()
    server.stop()
    assert not scratch_folders(tmp_path)


def test_without_a_model_the_page_says_what_to_do(serve, page, tmp_path):
    chartmark.init(tmp_path / "p.chartmark", schema="medication")
    server = serve(tmp_path / "p.chartmark")
    page.goto(f"{server.origin}/results?token={server.token}")
    page.get_by_role("button", name="Make tables").click()
    expect(page.locator("#run")).to_contain_text("Confirm a few passages first", timeout=60_000)


def test_a_wrong_row_leads_to_its_passage_and_its_correction_dates_the_tables(
    serve, page, tmp_path
):
    project = ward(tmp_path, texts=TEXTS[1:])
    add(project, [Document("dated", "Take aspirin 5 mg with breakfast.", date=date(2021, 4, 3))])
    server = serve(project)
    page.goto(f"{server.origin}/results?token={server.token}")
    page.get_by_role("button", name="Make tables").click()
    page.get_by_label("Filter the findings").fill("2021-04 breakfast drug")
    expect(page.locator("#total")).to_have_text("1 finding")
    page.get_by_role("button", name="Wrong").click()
    address = page.get_by_role("link", name="In the queue").get_attribute("href")
    expect(page.locator("#run")).not_to_contain_text("out of date")
    screen = Screen(page.context.new_page(), server, address.partition("?")[2])
    assert "breakfast" in screen.passage
    screen.press("Tab Delete Enter")
    expect(page.locator("#run")).to_contain_text("These tables are out of date")
