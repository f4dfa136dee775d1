// Ready-made sets of labels.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { count } from "../shared/words.js";
import { applyTemplate } from "./draft.js";
import { editor } from "./editor.js";
import { askTemplate } from "./questions.js";

/** @import { SchemaRecord } from "../shared/labels.js" */

/** @type {Record<string, string>} */
const TITLES = {
  medication: "Medications and adverse events",
  n2c2: "n2c2 2018 (medications)",
  made: "MADE 1.0 (adverse drug events)",
  ddi: "Drug–drug interactions",
  "italian-clinical": "Italian hospital records",
};

/** @param {string} title @param {SchemaRecord} template */
async function use(title, template) {
  const first = !editor.draft.entities.length;
  const answer = await askTemplate(editor.draft, title, template);
  if (!answer) return;
  applyTemplate(editor.draft, template, answer === "replace");
  byId("templates", HTMLDetailsElement).open = false;
  editor.redraw();
  if (first) await editor.save(editor.draft);
  byId("templates").querySelector("summary")?.focus();
}

/** @param {[string, SchemaRecord]} entry */
function card([name, template]) {
  const title = TITLES[name] ?? name;
  const { entities, relations, attributes } = template;
  const more = [
    relations.length && count(relations.length, "relation"),
    attributes.length && count(attributes.length, "attribute"),
  ];
  return h(
    "button",
    { onclick: () => use(title, template) },
    h("strong", {}, title),
    h("span", { class: "small" }, entities.map((entity) => entity.name).join(", ")),
    h("span", { class: "small muted" }, more.filter(Boolean).join(", ") || "No relations"),
  );
}

export async function startTemplates() {
  byId("template-list").append(...Object.entries(await api("GET /templates")).map(card));
}
