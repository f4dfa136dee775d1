// The guidelines, and the key reference.

import { api } from "../shared/api.js";
import { closest, h } from "../shared/dom.js";
import { may } from "../shared/person.js";
import { cueEditor } from "./cues.js";
import { ask } from "./dialogs.js";
import { keyCaption, letterOf } from "./keyboard.js";
import { Rules } from "./rules.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Project, Schema } from "../shared/labels.js" */
/** @import { Command } from "./commands.js" */

/**
 * The key that opens the sheet also closes it.
 * @param {string} title
 * @param {string} letter
 * @param {Child} content
 */
function showSheet(title, letter, content) {
  return ask({ class: "help", "aria-label": title }, (close) => {
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (closest(event, "textarea")) return;
      if (letterOf(event) !== letter || event.repeat || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      close();
    };
    return h(
      "article",
      { tabindex: -1, autofocus: true, onkeydown },
      h(
        "header",
        {},
        h("h1", {}, title),
        h("button", { onclick: () => close() }, "Close ", h("kbd", {}, "Esc")),
      ),
      content,
    );
  });
}

/** @param {string} title @param {[term: Child, meaning: Child][]} entries */
function glossary(title, entries) {
  const rows = entries.map(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]);
  return rows.length > 0 && h("section", {}, h("h2", {}, title), h("dl", {}, rows));
}

/** @param {Project} project */
function guidelines(project) {
  const { entities, relations, attributes } = new Rules(project);
  const text = project.guidelines.trim()
    ? h("p", { class: "guidelines", dir: "auto" }, project.guidelines)
    : h(
        "p",
        { class: "muted" },
        "There are no guidelines yet. Write them in ",
        h("a", { href: "/setup" }, "Set up"),
        ".",
      );
  /** @param {string} colour */
  const swatch = (colour) => h("i", { class: "swatch", style: { "--colour": colour } });
  /** @param {Schema["relations"][number]} relation */
  const pairs = ({ arguments: all, symmetric }) =>
    all.map((pair) => pair.join(symmetric ? " ↔ " : " → ")).join(", ");
  return [
    text,
    glossary(
      "Labels",
      entities.map((e) => [
        [swatch(e.colour), e.name, " ", e.key && h("kbd", {}, e.key)],
        e.description,
      ]),
    ),
    glossary(
      "Links",
      relations.map((r) => [r.name, [r.description, h("small", {}, pairs(r))]]),
    ),
    glossary(
      "Attributes",
      attributes.map((a) => [a.name, [a.description, h("small", {}, a.values.join(", "))]]),
    ),
  ];
}

/** @param {Project} project */
export function showGuidelines(project) {
  const content = h("div", {}, guidelines(project));
  const cued = may("admin") && new Rules(project).attributes.length > 0;
  showSheet("Guidelines", "g", [content, cued && cueEditor(project)]);
  // They may have been rewritten in another tab. If the server is down, these will do.
  api("GET /project").then(
    (latest) => {
      if (latest.guidelines !== project.guidelines)
        content.replaceChildren(h("div", {}, guidelines(Object.assign(project, latest))));
    },
    () => {},
  );
}

const REFERENCE = {
  "Going on": [
    ["confirm", "Confirm what is shown, and go on"],
    ["skip", "Skip"],
    ["flag", "Flag, with a comment"],
    ["reopen", "Take a confirmation back"],
    ["back", "Back to the one before"],
    ["undo redo", "Undo, redo"],
    ["queue", "Next queue"],
    ["guidelines", "Guidelines"],
  ],
  Selecting: [
    ["previousWord nextWord previousRow nextRow", "Words and lines"],
    ["endEarlier endLater", "More or fewer words"],
    ["nextEntity previousEntity", "Entities"],
    ["nextLink previousLink", "Links"],
    ["characters", "Characters instead of words"],
    ["cancel", "Select nothing"],
  ],
  Entities: [
    ["label", "Label, by name; or press the label’s key"],
    ["endEarlier endLater", "Move the end"],
    ["startEarlier", "Move the start (also with →)"],
    ["part", "Add or take out a part"],
    ["attribute", "Attributes"],
    ["keep", "Keep one suggestion"],
    ["remove", "Remove an entity or a link"],
  ],
  Links: [
    ["link", "Link: then the letter on each entity"],
    ["nextType pickType", "Next type, or choose one"],
    ["flip", "Flip"],
    ["no", "In Pairs, no link; a digit gives a type"],
  ],
};

/** @param {Record<string, Command>} commands @param {Rules} rules */
export function showKeys(commands, rules) {
  /** @param {string} names */
  const keys = (names) =>
    names.split(" ").map((name) => h("kbd", {}, keyCaption(commands[name].keys[0], rules)));
  const groups = Object.entries(REFERENCE).map(([title, rows]) =>
    glossary(
      title,
      rows.map(([names, meaning]) => [keys(names), meaning]),
    ),
  );
  const mouse = h(
    "p",
    { class: "muted" },
    "With the mouse: drag over words to mark them (with Alt, over characters). Drag one label onto " +
      "another to link them, or click one and Shift-click the other. Drag a selected entity’s grips to resize it.",
  );
  showSheet("Keys", "h", [h("div", { class: "columns" }, groups), mouse]);
}
