// What surrounds the note: why it is asked, the labels, the list of links, and a pair's answers.

import { byId, draw, h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { answer, COMMANDS, digitFor, pairChoices } from "./commands.js";
import { button, labelButton, refill } from "./controls.js";
import { pairLinks, remove } from "./edits.js";
import { keyCaption } from "./keyboard.js";
import { ends, find, touches } from "./markup.js";
import { linksInPlay } from "./moves.js";
import { arrow, brief, describe, endsOf, quoted } from "./wording.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Action, Handler } from "./commands.js" */
/** @import { Link, Sheet } from "./markup.js" */
/** @import { TaskScreen } from "./screen.js" */

const LONG_LIST = 30;
/** @type {Partial<Record<Sheet["state"], string>>} */
const STATES = {
  confirmed: "Confirmed earlier; changes are saved",
  skipped: "Skipped earlier",
  flagged: "Flagged",
  awaiting: "Confirmed by you; waits for a second person",
  closed: "Finished in another task",
};

/** @param {Sheet} sheet */
export function drawAbout(sheet) {
  const comment = sheet.comment && `“${sheet.comment}”`;
  byId("state").textContent = STATES[sheet.state] ?? "";
  byId("state").hidden = !STATES[sheet.state];
  byId("reason").textContent = byId("reason").title = comment || sheet.reason;
  const facts = [brief(sheet.note, 30), sheet.date].filter(Boolean).join(" · ");
  const link = wayOut(sheet);
  draw("source", facts, link && [" · ", link]);
}

/**
 * Held-out notes come in a random order, and picking among them would bias the score.
 * @param {Sheet} sheet
 */
function wayOut({ unit, note, split }) {
  if (unit !== "note")
    return h("a", { href: `/annotate?${new URLSearchParams({ note })}` }, "Whole note");
  return (
    split !== "test" && split !== "validation" && h("a", { href: "/search" }, "Pick another note")
  );
}

/** @param {TaskScreen} screen */
function drawLabels(screen) {
  const { rules, pair, span, entity } = screen.editor;
  refill(
    byId("labels"),
    rules.entities.map((label) => labelButton(screen, label)),
  );
  must(byId("labels").parentElement).hidden = Boolean(pair && !span && !entity);
}

/** @param {TaskScreen} screen @param {Link} link */
function linkRow(screen, link) {
  const { editor, view } = screen;
  const [head, tail] = ends(editor.markup, link).map((end) =>
    h("bdi", { style: { "--colour": editor.rules.colour(end.label) } }, brief(editor.quote(end))),
  );
  const lit = [view.hovered, editor.entity?.id].some((id) => id === link.id || touches(link, id));
  const classes = [link.suggested && "suggested", lit && "lit", link === editor.link && "focus"];
  /** @type {Action} */
  const select = { run: (now) => now.editor.select({ id: link.id }) };
  /** @type {Action} */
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

/** @param {TaskScreen} screen */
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
  must(list.parentElement).hidden = !editor.rules.relations.length;
  const old = new Map([...list.children].map((row) => [row.getAttribute("data-id"), row]));
  const rows = links.map((link) => {
    const row = linkRow(screen, link);
    const kept = old.get(link.id);
    return kept?.isEqualNode(row) ? kept : row;
  });
  for (const row of old.values()) if (!rows.includes(row)) row.remove();
  for (const [place, row] of rows.entries())
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
}

/** @param {TaskScreen} screen */
function drawQuestion(screen) {
  const { editor } = screen;
  const { pair, rules } = editor;
  byId("question").hidden = !pair;
  if (!pair) return;
  const shown = pairLinks(editor);
  /**
   * @param {string | undefined} key
   * @param {Action} command
   * @param {boolean} current
   * @param {Child[]} words
   */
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
    /** @type {Handler} */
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

/** @param {TaskScreen} screen */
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
