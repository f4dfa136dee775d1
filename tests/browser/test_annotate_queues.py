"""Going through the three queues while the model learns."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import chartmark
from chartmark.core import Document, Review
from tests.browser.annotating import Screen, hold, next_held, project_of
from tests.models.notes import DRUGS, note, notes
from tests.project.projects import bare, make


@pytest.fixture
def screen(tmp_path, serve, page):
    return Screen(page, serve(project_of(tmp_path, notes(4), kind="suggestions")), "queue=passage")


def test_one_key_confirms_and_back_skip_and_flag_follow(screen):
    first, shown = screen.task, screen.stored()
    top = screen.page.locator("#band").bounding_box()["y"]
    assert shown
    assert all(item.endswith("?") for item in shown)
    screen.press("Enter")
    assert screen.stored(first) == {item.rstrip("?") for item in shown}
    assert screen.page.locator("#band").bounding_box()["y"] == top

    second = screen.task
    screen.press("Shift+S")
    third = screen.task
    screen.press("f o d d Enter")
    expect(screen.page.locator("main")).not_to_have_attribute("data-task", str(third))
    fourth = screen.task
    assert screen.sheet(second)["state"] == "skipped"
    assert [screen.sheet(third)[field] for field in ("state", "comment")] == ["flagged", "odd"]

    screen.press("b b b Tab Delete")
    assert screen.task == first
    assert len(screen.stored()) < len(shown)
    assert screen.sheet()["state"] == "confirmed"
    screen.press("Enter")
    assert screen.task == fourth


def test_keys_never_reach_a_passage_that_was_not_yet_shown(screen):
    page, first = screen.page, screen.task
    held = hold(page, "**/tasks/next", "POST")
    page.keyboard.down("Enter")
    loading = next_held(page, held)
    for key in ("Tab", "Delete", "Shift+S"):
        page.keyboard.press(key)
    loading.continue_()
    screen.ready()
    for _ in range(5):
        page.keyboard.down("Enter")

    assert page.get_attribute("main", "aria-busy") == "false"
    assert [task["task"] for task in screen.server.call("GET", "/tasks/recent")] == [first]
    assert page.locator("[data-command=undo]").is_disabled()


def test_linking_to_an_entity_first_marked_elsewhere_in_the_note(tmp_path, serve, page):
    server = serve(project_of(tmp_path, [Document("n", "Warfarin was begun.\n\nRash came later.")]))
    screen = Screen(page, server)
    drug_first = screen.passage.startswith("Warfarin")
    screen.press("ArrowRight 1" if drug_first else "ArrowRight 3")
    screen.press("ArrowDown 3 r a" if drug_first else "ArrowUp 1 r a")
    task = screen.task
    screen.press("Enter")

    assert screen.stored(task) == {"Warfarin Drug", "Rash Sign", "Warfarin -causes> Rash"}


def test_from_no_annotations_to_right_suggestions_by_keyboard_alone(tmp_path, serve, page):
    places = ["ward", "unit", "clinic", "floor", "round"]
    texts = [f"We started {DRUGS[n % 6]} {5 + 7 * n} mg on the {places[n % 5]}." for n in range(60)]
    server = serve(project_of(tmp_path, [Document(str(n), text) for n, text in enumerate(texts)]))
    screen = Screen(page, server)
    assert screen.tags() == []

    for _ in range(30):
        drug, dose = re.search(r"started (\w+) (\d+ mg)", screen.passage).groups()
        wanted = {f"{drug} Drug", f"{dose} Dose", f"{dose} -dose> {drug}"}
        if screen.stored() == {f"{item}?" for item in wanted}:
            break
        screen.press("Tab Delete " * len(screen.tags()) + "Escape")
        screen.press("ArrowRight ArrowRight ArrowRight 1 ArrowRight ArrowRight Shift+ArrowRight 2")
        screen.press("r a")
        assert screen.stored() == wanted
        model = server.call("GET", "/training")["model"]
        screen.press("Enter")
        page_before = page.inner_html("#paper"), screen.box("started")
        server.wait_for(lambda model=model: server.call("GET", "/training")["model"] != model)
        # Retraining has ended, and nothing has moved.
        assert (page.inner_html("#paper"), screen.box("started")) == page_before
    else:
        pytest.fail("The suggestions never became right")

    screen.press("Tab Delete 1")
    expect(page.locator("#links .suggested")).to_contain_text(f"{dose}→{drug}")


def test_one_key_answers_a_pair(tmp_path, serve, page):
    signs = ["rash", "itch", "fever"]
    documents = [note(f"A [cough|Sign] and then [{sign}|Sign].", id=sign) for sign in signs]
    screen = Screen(page, serve(project_of(tmp_path, documents)), "queue=pair")
    answers = []
    for keys in ("1", "2", "n"):
        task, sign = screen.task, screen.sheet()["note"]
        expect(page.locator("#question h2")).to_contain_text(sign)
        screen.press(keys)
        assert screen.sheet(task)["state"] == "confirmed"
        answers.append([item.replace(sign, "X") for item in screen.stored(task) if ">" in item])

    assert answers == [["cough -causes> X"], ["X -causes> cough"], []]
    expect(page.locator("#empty")).to_contain_text("No pairs to ask about")
    screen.press("b b")
    task, sign = screen.task, screen.sheet()["note"]
    screen.press("x")
    assert f"cough -causes> {sign}" in screen.stored(task)


def test_a_whole_note_is_read_to_its_end_before_enter_confirms_it(tmp_path, serve, page):
    text = "".join(f"Line {number} of the note.\n" for number in range(20))
    screen = Screen(page, serve(project_of(tmp_path, [Document("n", text)])))
    page.get_by_role("tab", name="Whole notes").click()
    screen.ready()
    task = screen.task
    assert screen.passage == text

    screen.press("Enter")
    assert screen.sheet(task)["state"] == "open"
    screen.press("Enter")
    assert screen.sheet(task)["state"] == "confirmed"
    expect(page.locator("#empty")).to_contain_text("No whole notes are left")


def test_a_test_note_says_why_it_has_no_suggestions(tmp_path, serve, page):
    project = project_of(tmp_path, bare(notes(1), split="test"))
    screen = Screen(page, serve(project), "note=0-0")
    expect(page.locator("#reason")).to_contain_text("test note")

    Screen(page, screen.server, "task=999")
    expect(page.locator("#empty")).to_contain_text("could not be opened")


def test_an_empty_project_points_to_set_up(tmp_path, serve, page):
    Screen(page, serve(make(tmp_path, schema=None)))

    expect(page.locator("#empty a")).to_have_attribute("href", "/setup")


def test_a_big_note_draws_only_what_is_near_and_edits_to_its_end(tmp_path, serve, page):
    sentence = "We gave [aspirin|Drug] [5 mg|Dose] " + "and then some more words " * 3 + ". "
    links = [("dose", 2 * n + 1, 2 * n) for n in range(500)]
    project = project_of(tmp_path, [note(sentence * 500 + "Finis", *links)])
    screen = Screen(page, serve(project), "note=note")
    assert 0 < len(screen.tags()) < 100
    page.evaluate("document.querySelectorAll('#drawing [data-id]').forEach(g => g.old = true)")
    screen.press("ArrowRight 3")
    fresh = "[...document.querySelectorAll('#drawing [data-id]')].filter(g => !g.old).length"
    assert page.evaluate(fresh) == 2

    screen.press("Escape ArrowLeft 3")
    expect(screen.tag("Sign")).to_be_in_viewport()
    assert "Finis Sign" in screen.stored()
    assert len(screen.sheet()["entities"]) == 1002
    page.wait_for_function("() => performance.getEntriesByName('chartmark:edit').length === 2")


def test_a_digit_answers_a_pair_whatever_is_selected_and_undo_keeps_the_answers(
    tmp_path, serve, page
):
    given = note("Gave [warfarin|Drug] sodium as [1 mg|Dose] or [2 mg|Dose] or [3 mg|Dose].")
    read = Review(0, len(given.text), relations=frozenset())
    screen = Screen(
        page, serve(project_of(tmp_path, [replace(given, reviewed=(read,))])), "queue=pair"
    )
    screen.press("ArrowRight 1")
    screen.tag("Drug").click()
    screen.press("1 1 b")
    before = screen.document()
    assert (before.entities, len(before.relations)) == (given.entities, 3)

    screen.press("Tab Shift+ArrowRight")
    expect(page.locator("#question h2")).to_contain_text("warfarin sodium")
    screen.saved()
    screen.press("Control+z")
    screen.saved()
    assert screen.document() == before


def test_one_key_takes_a_confirmation_back(screen):
    first = screen.task
    screen.press("Enter b u")
    assert (screen.task, screen.sheet()["state"]) == (first, "open")
    assert not any(document.annotated for document in chartmark.read(screen.server.project))


def test_a_double_click_removes_one_link(tmp_path, serve, page):
    screen = Screen(page, serve(project_of(tmp_path, notes(1))), "note=0-0")
    page.get_by_label("Remove this link").first.dblclick()
    assert sum(">" in item for item in screen.stored()) == 1


@pytest.mark.parametrize("words", ["cough", "dry cough"])
def test_a_click_on_a_new_entity_lets_it_be_relabelled(tmp_path, serve, page, words):
    screen = Screen(page, serve(project_of(tmp_path, [Document("n", "A dry cough.")])), "note=n")
    screen.drag_over(words)
    screen.press("1")
    box = screen.box("cough")
    page.mouse.click(box["left"] + 8, box["top"] + 10)
    page.locator("#labels").get_by_role("button", name="Sign").click()
    assert screen.stored() == {f"{words} Sign"}


def test_keys_work_after_the_project_could_not_be_read(tmp_path, serve, page):
    server = serve(project_of(tmp_path, notes(4), kind="suggestions"))
    page.route("**/api/project", lambda route: route.abort(), times=1)
    screen = Screen(page, server, "queue=pair")
    expect(page.locator("#empty")).to_contain_text("could not be opened")
    screen.press("g h q")
    assert screen.passage
