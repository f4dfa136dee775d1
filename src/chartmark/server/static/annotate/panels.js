// What surrounds the note: why it is asked, the labels, the list of links, and a pair's answers.

import { byId, draw, h } from "../shared/dom.js";
import { answer, COMMANDS, digitFor, pairChoices } from "./commands.js";
import { button, labelButton, refill } from "./controls.js";
import { pairLinks, remove } from "./edits.js";
import { keyCaption } from "./keyboard.js";
import { ends, find, touches } from "./markup.js";
import { linksInPlay } from "./moves.js";
import { arrow, brief, describe, endsOf, quoted } from "./wording.js";

const LONG_LIST = 30;
const STATES = {
  confirmed: "Confirmed earlier; changes are saved",
  skipped: "Skipped earlier",
  flagged: "Flagged",
  awaiting: "Confirmed by you; waits for a second person",
  closed: "Finished in another task",
};

export function drawAbout({ editor: { sheet } }) {
  const comment = sheet.comment && `“${sheet.comment}”`;
  byId("state").textContent = STATES[sheet.state] ?? "";
  byId("state").hidden = !STATES[sheet.state];
  byId("reason").textContent = byId("reason").title = comment || sheet.reason;
  const facts = [brief(sheet.note, 30), sheet.date].filter(Boolean).join(" · ");
  const link = wayOut(sheet);
  draw("source", facts, link && [" · ", link]);
}

/** Held-out notes come in a random order, and picking among them would bias the score. */
function wayOut({ unit, note, split }) {
  if (unit !== "note")
    return h("a", { href: `/annotate?${new URLSearchParams({ note })}` }, "Whole note");
  return (
    !["test", "validation"].includes(split) && h("a", { href: "/search" }, "Pick another note")
  );
}

function drawLabels(screen) {
  const { rules, pair, span, entity } = screen.editor;
  refill(
    byId("labels"),
    rules.entities.map((label) => labelButton(screen, label)),
  );
  byId("labels").parentElement.hidden = Boolean(pair && !span && !entity);
}

function linkRow(screen, link) {
  const { editor, view } = screen;
  const [head, tail] = ends(editor.markup, link).map((end) =>
    h("bdi", { style: { "--colour": editor.rules.colour(end.label) } }, brief(editor.quote(end))),
  );
  const lit = [view.hovered, editor.entity?.id].some((id) => id === link.id || touches(link, id));
  const classes = [link.suggested && "suggested", lit && "lit", link === editor.link && "focus"];
  const select = { run: (now) => now.editor.select({ id: link.id }) };
  const drop = { run: (now) => remove(now.editor, find(now.editor.markup, link.id)) };
  return h(
    "li",
    { "data-id": link.id, class: classes.filter(Boolean).join(" ") },
    button(
      screen,
      select,
      { class: "link", title: describe(editor, link), tabindex: -1 },
      h("span", { class: "ends" }, head, arrow(editor, link), tail),
      h("small", {}, link.label),
    ),
    button(screen, drop, { class: "drop", "aria-label": "Remove this link", tabindex: -1 }, "×"),
  );
}

export function drawLinks(screen) {
  const { editor, view } = screen;
  const all = linksInPlay(editor);
  const long = all.length > LONG_LIST;
  const links = long
    ? all.filter((link) => link === editor.link || ends(editor.markup, link).some(view.onScreen))
    : all;
  byId("links-title").textContent = long
    ? `Links in sight (${links.length} of ${all.length})`
    : "Links";
  const list = byId("links");
  list.parentElement.hidden = !editor.rules.relations.length;
  const old = new Map([...list.children].map((row) => [row.dataset.id, row]));
  const rows = links.map((link) => {
    const row = linkRow(screen, link);
    return old.get(link.id)?.isEqualNode(row) ? old.get(link.id) : row;
  });
  for (const row of old.values()) if (!rows.includes(row)) row.remove();
  rows.forEach(
    (row, place) =>
      list.children[place] === row || list.insertBefore(row, list.children[place] ?? null),
  );
}

function drawQuestion(screen) {
  const { editor } = screen;
  const { pair, rules } = editor;
  byId("question").hidden = !pair;
  if (!pair) return;
  const shown = pairLinks(editor);
  const option = (key, command, current, ...words) =>
    button(
      screen,
      command,
      { class: current ? "current" : null },
      key && h("kbd", {}, key),
      h("span", {}, words),
      current && h("kbd", {}, "Enter"),
    );
  const answers = pairChoices(editor).map((choice, place) => {
    const run = (now) => answer(now, pairChoices(now.editor)[place]);
    const current = shown.some((link) => rules.same(link, choice));
    return option(
      digitFor(place),
      { run },
      current,
      choice.label,
      h("small", {}, endsOf(editor, choice)),
    );
  });
  refill(byId("question"), [
    h("h2", {}, `Does ${quoted(editor, pair[0])} go with ${quoted(editor, pair[1])}?`),
    answers,
    option(keyCaption("n", rules), { run: COMMANDS.no.run }, !shown.length, "No link"),
  ]);
}

export function drawPanels(screen) {
  const { editor } = screen;
  drawLabels(screen);
  drawLinks(screen);
  drawQuestion(screen);
  const item = editor.entity ?? editor.link;
  byId("spoken").textContent = item
    ? describe(editor, item)
    : editor.span
      ? brief(editor.sheet.text.slice(...editor.span), 200)
      : "";
}

export function revealLink() {
  byId("links").querySelector(".focus")?.scrollIntoView({ block: "nearest" });
}
