from playwright.sync_api import expect

from tests.wards import ward

TEXTS = [
    "😀 A <b>rash</b> after penicillin.",
    "The Rash on both arms has faded since Monday.",
    "No fever, cough or rash today.",
    *(f"Visit {number} was quiet." for number in range(20)),
]


def test_finding_queueing_priority_and_picking_a_note(serve, page, tmp_path):
    server = serve(ward(tmp_path, texts=TEXTS))
    page.goto(f"{server.origin}/search?token={server.token}")
    expect(page.get_by_role("checkbox").first).to_have_accessible_name("Amount too few 2")
    query, hits = page.get_by_label("Words to find"), page.locator("#hits li")

    query.fill('"zebra')
    query.press("Enter")
    expect(page.locator("#found")).to_contain_text("No passage holds")
    query.fill("rash")
    query.press("Enter")
    expect(page.locator("mark")).to_have_text(["rash", "Rash", "rash"], timeout=60_000)
    expect(hits.first).to_contain_text(TEXTS[0])

    hits.nth(1).get_by_role("button").press("Enter")
    expect(hits.nth(1)).to_contain_text("In the queue")
    expect(hits.nth(2).get_by_role("button")).to_be_focused()
    assert server.call("POST", "/tasks/next", {})["text"] == TEXTS[1]
    page.get_by_role("button", name="Send all").click()
    expect(page.locator("#search-result")).to_contain_text("2 passages sent")

    page.get_by_role("checkbox", name="Amount").check()
    page.get_by_role("checkbox", name="gives").check()
    server.wait_for(lambda: server.call("GET", "/project")["priorities"] == ["Amount", "gives"], 10)

    page.get_by_role("button", name="Show more notes").click()
    expect(page.locator("#notes li")).to_have_count(29)
    page.get_by_label("Note or patient id").fill("#22")
    expect(page.locator("#notes li")).to_have_count(1)
    expect(page.locator("#notes a")).to_have_attribute("href", "/annotate?note=new+%2322")


def test_a_search_pages_on_survives_back_and_leads_to_its_passage(serve, page, tmp_path):
    server = serve(ward(tmp_path, texts=[f"Chest pain on day {n} of the stay." for n in range(70)]))
    opened = server.call("POST", "/tasks/next", {})
    page.goto(f"{server.origin}/search?token={server.token}")
    page.get_by_label("Words to find").fill("“chest pain”")
    page.keyboard.press("Enter")
    expect(page.locator("#found-count")).to_have_text("The first 50 passages")
    page.get_by_role("button", name="Show more passages").click()
    expect(page.locator("#found-count")).to_have_text("70 passages")
    day = 68 if "day 69" in opened["text"] else 69
    page.locator("#hits li", has_text=f"day {day}").get_by_role("button").click()
    page.get_by_role("link", name="Annotate now").click()
    expect(page.locator("#rows")).to_contain_text(f"day {day}")
    page.go_back()
    expect(page.get_by_label("Words to find")).to_have_value("“chest pain”")
    expect(page.locator("#hits li").first).to_contain_text("Chest pain")
