"""Each edit, by key and by mouse. One server holds a fresh note for every test."""

from itertools import combinations, count

import pytest
from playwright.sync_api import expect

from chartmark.core import Document
from tests.browser.annotating import Screen, hold, next_held, project_of
from tests.models.notes import note
from tests.project.projects import add
from tests.serving import Server

SUGGESTED = "Took [warfarin|Drug] [5 mg|Dose] daily and got a bad [rash|Sign] and [itch|Sign]."
NOTE_IDS = count()
ENTITIES = {"warfarin Drug?", "5 mg Dose?", "rash Sign?", "itch Sign?"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(project_of(tmp_path_factory.mktemp("editing"), [Document("first", "A")])) as server:
        yield server


@pytest.fixture
def show(server, page):
    """Opens a note whose marked words are suggestions."""

    def show(markup, *links, plain=False):
        id = str(next(NOTE_IDS))
        document = Document(id, markup) if plain else note(markup, *links, id=id)
        add(server.project, [document], kind="suggestions" if document.entities else "annotations")
        return Screen(page, server, f"note={id}")

    return show


def test_suggestions_are_dashed_until_they_are_kept(show):
    screen = show(SUGGESTED, ("dose", 1, 0))
    screen.press("Tab Space")

    assert screen.tags(".suggested") == ["Dose", "Sign", "Sign"]
    expect(screen.tag("Drug").locator("rect")).to_have_css("stroke-dasharray", "none")
    expect(screen.tag("Dose").locator("rect")).not_to_have_css("stroke-dasharray", "none")
    expect(screen.page.locator("#links .suggested")).to_contain_text("5 mg→warfarindose")


def test_add_relabel_resize_remove_undo_and_redo(show):
    screen = show("Took folic acid today")
    steps = [
        ("ArrowRight ArrowRight Shift+ArrowRight 3", {"folic acid Sign"}),
        ("1", {"folic acid Drug"}),
        ("Shift+ArrowRight", {"folic acid today Drug"}),
        ("Control+Shift+ArrowRight", {"acid today Drug"}),
        ("Delete", set()),
        ("Control+z Control+z", {"folic acid today Drug"}),
        ("Control+y", {"acid today Drug"}),
        ("l o s Enter", {"acid today Dose"}),
    ]
    for keys, expected in steps:
        screen.press(keys)
        assert screen.stored() == expected, keys


def test_letters_and_digits_part_and_c_selects_characters(show):
    screen = show("metformin500mg/day")
    screen.press("ArrowRight 1 ArrowRight ArrowRight 2 ArrowRight ArrowRight 2")
    screen.press("ArrowRight ArrowRight ArrowRight c Shift+ArrowLeft 3")

    assert screen.stored() == {"metformin Drug", "500 Dose", "mg Dose", "da Sign"}


def test_parts_nesting_and_two_labels_on_the_same_words(show):
    screen = show("left and right arm")
    screen.press("ArrowRight s p ArrowRight ArrowRight ArrowRight ArrowRight Enter")
    screen.press("Escape ArrowLeft Shift+ArrowLeft s ArrowLeft Shift+ArrowLeft 3")

    assert screen.stored() == {"left+arm Site", "right arm Site", "right arm Sign"}
    assert screen.tags() == ["Sign", "Site", "Site 1/2", "Site 2/2"]


def test_attributes_are_set_shown_and_cleared(show):
    screen = show("[warfarin|Drug] [rash|Sign]")
    screen.press("Tab a Tab a 3")
    assert screen.stored() == {"warfarin Drug negated=true", "rash Sign severity=severe"}
    assert screen.tags() == ["Drug · negated", "Sign · severity: severe"]

    screen.press("a 3 Tab a")
    assert screen.stored() == {"warfarin Drug", "rash Sign"}


def test_three_keys_link_with_type_and_direction_filled_in(show):
    screen = show(SUGGESTED)
    screen.press("r b")
    assert screen.page.locator(".letter").all_text_contents() == ["A"]
    screen.press("Escape r a b")

    assert screen.stored() > {"5 mg -dose> warfarin", "warfarin Drug", "5 mg Dose"}


def test_a_link_changes_type_flips_and_goes(show):
    screen = show(SUGGESTED)
    for keys, expected in [
        ("r a c", {"warfarin -causes> rash"}),
        ("t", {"warfarin -treats> rash"}),
        ("Delete r c d", {"rash -causes> itch"}),
        ("x", {"itch -causes> rash"}),
        ("Escape j Backspace", set()),
    ]:
        screen.press(keys)
        assert {item for item in screen.stored() if ">" in item} == expected, keys


def test_relabelling_removes_only_the_links_that_no_longer_fit(show):
    screen = show(SUGGESTED, ("dose", 1, 0), ("causes", 0, 2))
    screen.press("Tab 3")

    assert {item for item in screen.stored() if ">" in item} == {"warfarin -causes> rash?"}
    expect(screen.page.locator("#message")).to_contain_text("Removed a link")


def test_relabelling_never_guesses_another_meaning_for_a_link(show):
    screen = show(SUGGESTED, ("treats", 0, 2))
    screen.press("Tab 3")

    assert not [item for item in screen.stored() if ">" in item]


def test_the_mouse_marks_resizes_links_and_removes(show):
    screen = show("Took folic acid 5 mg daily for sore gums")
    page = screen.page
    screen.drag_over("lic ac")
    page.locator("#popover").get_by_role("button", name="Drug").click()
    screen.drag_over("5 mg")
    page.locator("#labels").get_by_role("button", name="Dose").click()
    grip, daily = page.locator(".grip [data-edge='1']").bounding_box(), screen.box("daily")
    screen.drag((grip["x"] + 4, grip["y"] + 8), (daily["left"] + 9, daily["top"] + 9))
    screen.tag("Drug").drag_to(screen.tag("Dose"))
    assert screen.stored() == {"folic acid Drug", "5 mg daily Dose", "5 mg daily -dose> folic acid"}

    page.locator("#links .drop").click()
    page.keyboard.down("Alt")
    screen.drag_over("gum")
    page.keyboard.up("Alt")
    screen.press("3")
    screen.tag("Sign").click()
    page.locator("#popover [data-command=link]").click()
    screen.tag("Drug").click()
    assert screen.stored() == {
        "folic acid Drug",
        "5 mg daily Dose",
        "gum Sign",
        "folic acid -causes> gum",
    }


def test_hovering_in_the_list_lights_the_arc(show):
    screen = show(SUGGESTED, ("dose", 1, 0), ("causes", 0, 2))
    screen.page.locator("#links li", has_text="causes").hover()

    assert screen.page.locator(".captions .lit").all_text_contents() == ["causes"]
    assert screen.tags(".lit") == ["Drug", "Sign"]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("💊 warfarin 5 mg", (2, 10)),
        ("Meds:\r\nwarfarin", (7, 15)),
        ("\n\n\t👩‍⚕️  e\u0301\u00a0warfarin\r\n", (12, 20)),
        ("המטופל נוטל warfarin כל יום", (12, 20)),
    ],
)
def test_text_is_shown_as_it_is_and_offsets_are_code_points(show, text, span):
    screen = show(text)
    screen.drag_over("arfari")
    screen.press("1")
    screen.saved()
    screen.page.reload()
    screen.ready()

    assert screen.page.text_content("#rows") == text
    assert screen.sheet()["entities"][0]["fragments"] == [list(span)]
    drawn, words = screen.page.locator(".boxes rect").bounding_box(), screen.box("warfarin")
    assert drawn["x"] == pytest.approx(words["left"], abs=3)
    assert drawn["y"] == pytest.approx(words["top"], abs=3)
    assert drawn["width"] == pytest.approx(words["width"], abs=5)


def test_markup_in_a_note_stays_text(show):
    text = "<img src=x onerror=alert(1)> <script>x</script> [SEP] &amp; =SUM(A1)"
    screen = show(text, plain=True)
    screen.drag_over("<img src=x onerror=alert(1)>")
    screen.press("1 l")

    expect(screen.page.locator("dialog h2")).to_contain_text("<img src=x")
    assert screen.passage == text
    assert screen.page.locator("body img, body script").count() == 0


@pytest.mark.parametrize("text", ["", " \n", "..."])
def test_a_note_without_words_takes_any_key(show, text):
    screen = show(text)
    screen.press("ArrowDown ArrowUp Tab j r Escape Shift+ArrowLeft Delete Escape")

    assert screen.stored() == set()


def test_labels_cover_neither_text_nor_each_other(show):
    line = "[[IV|Site] [K|Drug]|Drug] [2|Dose] [g|Dose] gave [an [itch|Sign]|Sign] and so on, "
    links = [("dose", 3, 1), ("dose", 4, 2), ("causes", 1, 5), ("treats", 1, 13), ("dose", 3, 36)]
    screen = show(line * 6, *links)
    boxes = screen.page.evaluate("""() => [...document.querySelectorAll(
      ".tags text, .captions text, #rows > div")].map(element => {
        const range = new Range();
        range.selectNodeContents(element);
        return range.getBoundingClientRect().toJSON();
      })""")

    def collide(a, b):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        return across > 0 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0

    assert len(boxes) > 42 + len(links)
    assert not [pair for pair in combinations(boxes, 2) if collide(*pair)]


def test_other_keyboard_layouts(show):
    screen = show("[warfarin|Drug] 5")
    screen.press("ArrowLeft")
    # A French top row types é for 2; on a Russian keyboard R and A type к and ф.
    for key, code in [("é", "Digit2"), ("к", "KeyR"), ("ф", "KeyA")]:
        screen.page.dispatch_event("#scroller", "keydown", {"key": key, "code": code})

    assert "5 -dose> warfarin" in screen.stored()


def test_a_label_key_comes_before_a_command_which_then_takes_shift(show):
    screen = show("arm")
    task = screen.task
    screen.press("s")
    assert screen.task == task
    expect(screen.page.locator("[data-command=skip]")).to_contain_text("Shift+S")

    screen.press("Shift+S")
    assert screen.sheet(task)["state"] == "skipped"


def suggest_dose(route):
    ids = {mark["label"]: mark["id"] for mark in route.request.post_data_json["entities"]}
    link = {"label": "dose", "head": ids["Dose"], "tail": ids["Drug"], "suggested": True}
    route.fulfill(json=[link | {"score": 0.9}])


def test_suggested_links_undo_with_their_entity_and_stay_away_once_removed(show):
    screen = show("[warfarin|Drug] 5 mg")
    held = hold(screen.page, "**/links", "POST")
    screen.press("ArrowRight ArrowRight 2")
    suggest_dose(next_held(screen.page, held))
    expect(screen.page.locator("#links .suggested")).to_have_count(1)
    screen.press("Control+z")
    assert screen.stored() == {"warfarin Drug?"}
    screen.press("Control+y")
    assert screen.stored() == {"warfarin Drug?", "5 Dose", "5 -dose> warfarin?"}

    screen.press("j Delete Tab Tab Shift+ArrowRight")
    with screen.page.expect_request_finished(lambda request: request.url.endswith("/links")):
        suggest_dose(next_held(screen.page, held))
    assert screen.stored() == {"warfarin Drug?", "5 mg Dose"}


def test_links_that_arrive_after_enter_are_not_confirmed(show):
    screen = show("[warfarin|Drug] 5")
    task, links = screen.task, hold(screen.page, "**/links", "POST")
    saves = hold(screen.page, f"**/tasks/{task}", "PUT")
    screen.press("ArrowLeft 2")
    late, first = next_held(screen.page, links), next_held(screen.page, saves)
    screen.page.keyboard.press("Enter")
    suggest_dose(late)
    first.continue_()
    next_held(screen.page, saves).continue_()
    screen.ready()

    assert screen.stored(task) == {"warfarin Drug", "5 Dose"}


def test_guidelines_and_keys_are_one_key_away(show, server):
    screen = show(SUGGESTED)
    server.call("PATCH", "/project", {"guidelines": "Mark <b>brands</b> too."})
    screen.press("g")
    expect(screen.page.locator("dialog")).to_contain_text("Mark <b>brands</b> too.")
    screen.press("g ?")
    expect(screen.page.locator("dialog")).to_contain_text("Keep one suggestion")
    screen.press("1 Enter Escape")

    assert screen.stored() == ENTITIES


def test_an_added_entity_gets_attributes_that_undo_with_it_and_can_be_cleared(show):
    screen = show("[Arm|Site]. No fever")
    task = screen.task
    screen.press("ArrowLeft 1")
    expect(screen.tag("Drug")).to_contain_text("Drug · negated?")
    assert screen.stored() == {"Arm Site?", "fever Drug"}
    screen.press("Control+z")
    assert screen.stored() == {"Arm Site?"}
    screen.press("Control+y a")
    assert screen.tags() == ["Drug", "Site"]
    screen.press("Control+z")
    expect(screen.tag("Drug")).to_contain_text("Drug · negated?")
    screen.press("Enter")

    assert screen.stored(task) == {"Arm Site", "fever Drug negated=true"}


def test_cues_are_edited_beside_the_guidelines(show, server):
    page = show(SUGGESTED).page
    page.keyboard.press("g")
    page.get_by_text("Cue words").click()
    page.get_by_label("Cue list").fill("[ne")
    page.keyboard.type("gated")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save cues").click()
    expect(page.locator(".cues")).to_contain_text("not valid TOML")
    own = '[negated]\nbefore = ["no", "zero"]'
    page.get_by_label("Cue list").fill(own)
    page.get_by_role("button", name="Save cues").click()
    expect(page.locator(".cues")).to_contain_text("Saved.")

    assert server.call("GET", "/project")["cues"] == own
