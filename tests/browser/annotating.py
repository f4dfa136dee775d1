"""Driving the annotation screen as a person would."""

from playwright.sync_api import expect

import chartmark
from chartmark.core import AttributeType, EntityType, RelationType, Schema
from tests.project.projects import add, make

expect.set_options(timeout=30_000)

SCHEMA = Schema(
    (EntityType("Drug"), EntityType("Dose"), EntityType("Sign"), EntityType("Site", key="s")),
    (
        RelationType("dose", (("Dose", "Drug"),)),
        RelationType("causes", (("Drug", "Sign"), ("Sign", "Sign"))),
        RelationType("treats", (("Drug", "Sign"),)),
    ),
    (
        AttributeType("negated", ("Drug", "Sign")),
        AttributeType("severity", ("Sign",), ("mild", "severe")),
    ),
)

_BOX_OF_WORDS = """words => {
  const rows = [...document.querySelectorAll("#rows > div")];
  const row = rows.find(row => row.textContent.includes(words));
  const range = new Range(), start = row.textContent.indexOf(words);
  range.setStart(row.firstChild, start);
  range.setEnd(row.firstChild, start + words.length);
  return range.getBoundingClientRect().toJSON();
}"""


def project_of(folder, documents, kind="annotations", **options):
    project = make(folder, **{"schema": SCHEMA} | options)
    add(project, documents, kind=kind)
    return project


class Screen:
    def __init__(self, page, server, query=""):
        self.page, self.server = page, server
        page.goto(f"{server.origin}/annotate?{query}&token={server.token}")
        self.ready()

    def ready(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def press(self, keys):
        """Keys separated by spaces, each once the screen is ready for it."""
        for key in keys.split():
            self.page.keyboard.press(key)
            self.ready()

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")

    @property
    def task(self):
        task = self.page.get_attribute("main", "data-task")
        return task and int(task)

    @property
    def passage(self):
        return "".join(self.page.locator("#rows .task").all_text_contents())

    def tags(self, state=""):
        return sorted(self.page.locator(f".tags g{state} text").all_text_contents())

    def tag(self, caption):
        return self.page.locator(".tags g", has_text=caption).first

    def box(self, words):
        return self.page.evaluate(_BOX_OF_WORDS, words)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def drag_over(self, words):
        box = self.box(words)
        self.drag((box["left"] + 2, box["top"] + 10), (box["right"] - 2, box["top"] + 10))

    def sheet(self, task=None):
        return self.server.call("GET", f"/tasks/{task or self.task}")

    def stored(self, task=None):
        """What the server holds once all is saved, in words. A suggestion ends in `?`."""
        self.saved()
        sheet = self.sheet(task)
        words = {
            e["id"]: "+".join(sheet["text"][start:end] for start, end in e["fragments"])
            for e in sheet["entities"]
        }
        entities = {
            " ".join([words[e["id"]], e["label"], *map("=".join, e["attributes"].items())])
            + "?" * e["suggested"]
            for e in sheet["entities"]
        }
        return entities | {
            f"{words[r['head']]} -{r['label']}> {words[r['tail']]}" + "?" * r["suggested"]
            for r in sheet["relations"]
        }

    def document(self):
        (document,) = chartmark.read(self.server.project)
        return document


def hold(page, pattern, method):
    """Keep the page's matching requests waiting, in the list that is returned."""
    held = []
    page.route(
        pattern,
        lambda route: held.append(route) if route.request.method == method else route.fallback(),
    )
    return held


def next_held(page, held):
    for _ in range(3000):
        if held:
            return held.pop(0)
        page.evaluate("() => new Promise(requestAnimationFrame)")
    raise AssertionError("The page made no such request")
