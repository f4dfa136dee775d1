from datetime import date

from playwright.sync_api import expect

from chartmark.api.init import init
from chartmark.project.sources import read

EXPORT = """Ward 4 export
NOTE_ID;LINE;STUDY_ID;NOTE_DATE;DEPARTMENT;NOTE_TEXT
00123;2;S-01;03/04/2021;Cardiology;Warfarin 5 mg daily, to be held three days before the procedure.
00123;1;S-01;03/04/2021;Cardiology;<b>Atrial fibrillation.</b>
00124;1;S-02;05/04/2021;Emergency;No known allergies.
"""


def test_a_tables_columns_are_chosen_corrected_and_undone(serve, page, tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT, encoding="utf-8")
    init(tmp_path / "p.chartmark", test_share=0)
    page.goto(serve(tmp_path / "p.chartmark").url)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files or a zip").click()
    chooser.value.set_files(tmp_path / "export.csv")
    expect(page.locator("#first-rows")).to_contain_text("<b>Atrial fibrillation.</b>")
    expect(page.get_by_label("Note text", exact=True)).to_have_value("NOTE_TEXT")
    expect(page.get_by_label("Line number")).to_have_value("LINE")
    patient, result = page.get_by_label("Patient", exact=True), page.locator("#import-result")
    start = page.get_by_role("button", name="Import notes")
    start.click()
    expect(patient).to_be_focused()
    patient.select_option("STUDY_ID")
    start.click()
    expect(result).to_contain_text("Choose the date order and try again.")
    page.get_by_label("Date order").select_option("dmy")
    start.click()
    expect(result).to_contain_text("Added 2 notes.")
    note = next(read(tmp_path / "p.chartmark"))
    assert (note.id, note.patient, note.date) == ("00123", "S-01", date(2021, 4, 3))
    assert note.text.startswith("<b>Atrial fibrillation.</b>\nWarfarin")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files or a zip").click()
    chooser.value.set_files(tmp_path / "export.csv")
    patient.select_option("STUDY_ID")
    page.get_by_label("Date order").select_option("mdy")
    widths = [page.locator(each).bounding_box()["width"] for each in ("#first-rows", "#drop")]
    assert widths[0] == widths[1]
    start.click()
    expect(page.get_by_role("dialog")).to_contain_text("2 notes with another date.")
    expect(page.get_by_role("dialog")).not_to_contain_text("--")
    page.get_by_role("button", name="Correct them").click()
    expect(result).to_contain_text("Corrected 2 notes.")
    assert next(read(tmp_path / "p.chartmark")).date == date(2021, 3, 4)

    page.get_by_role("button", name="Undo this import").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(result).to_contain_text("Removed 2 notes.")
    assert not list(read(tmp_path / "p.chartmark"))
