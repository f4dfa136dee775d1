// The work done: totals, counts for each label, and tasks that were set aside.

import { bar, FEW, shortage, swatch } from "../shared/counts.js";
import { h } from "../shared/dom.js";
import { completeSchema } from "../shared/labels.js";
import { count, duration, number } from "../shared/words.js";

/** @import { SchemaRecord } from "../shared/labels.js" */

/** @param {Record<string, number>} counts */
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

/** @param {Reply<"GET /status">} status */
export function totals(status) {
  /** @param {Record<string, number>} counts */
  const kinds = (counts) => count(Object.keys(counts).length, "label");
  return [
    [
      "Words confirmed",
      number(status.confirmed_words),
      `of ${number(status.words)} in ${count(status.notes, "note")}`,
    ],
    ["Entities confirmed", number(sum(status.entities)), kinds(status.entities)],
    ["Relations confirmed", number(sum(status.relations)), kinds(status.relations)],
    [
      "Active time",
      duration(status.active_seconds),
      `${count(status.tasks.confirmed + status.tasks.awaiting, "task")} confirmed`,
    ],
  ].map(([title, value, detail]) =>
    h(
      "div",
      { class: "card" },
      h("dt", {}, title),
      h("dd", { class: "value" }, value),
      h("dd", { class: "muted small" }, detail),
    ),
  );
}

/**
 * @param {string} title
 * @param {{name: string, colour?: string}[]} kinds
 * @param {Record<string, number>} counts
 */
function rows(title, kinds, counts) {
  const most = Math.max(FEW, ...Object.values(counts));
  /** @param {(typeof kinds)[number]} kind @param {number} value */
  const row = ({ name, colour }, value = counts[name] ?? 0) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, colour && swatch(colour), name),
      h("td", { class: "figure" }, number(value)),
      h("td", { class: "share" }, bar(value, most, colour)),
      h("td", {}, shortage(value)),
    );
  const heading = h("tr", {}, h("th", { class: "group", colspan: 4, scope: "rowgroup" }, title));
  return (
    kinds.length > 0 &&
    h(
      "tbody",
      {},
      heading,
      kinds.map((kind) => row(kind)),
    )
  );
}

/**
 * @param {SchemaRecord} record
 * @param {Record<string, number>} entityCounts
 * @param {Record<string, number>} relationCounts
 */
export function labels(record, entityCounts, relationCounts) {
  const { entities, relations } = completeSchema(record);
  if (!entities.length)
    return [
      h(
        "p",
        {},
        "There are no labels yet. ",
        h("a", { href: "/setup" }, "Set up the project"),
        ".",
      ),
    ];
  const short = [...Object.values(entityCounts), ...Object.values(relationCounts)].filter(
    (n) => n < FEW,
  ).length;
  return [
    short > 0 &&
      h(
        "p",
        { class: "small" },
        `${count(short, "label has", "labels have")} fewer than ${FEW} examples in training notes, so expect the model to miss many of these. `,
        h("a", { href: "/search" }, "Find more examples"),
        ".",
      ),
    h(
      "table",
      {},
      rows("Entities", entities, entityCounts),
      rows("Relations", relations, relationCounts),
    ),
  ];
}

/** @param {Reply<"GET /tasks/set-aside">} tasks @param {number} total */
export function setAside(tasks, total) {
  if (!tasks.length)
    return [
      h(
        "p",
        { class: "muted" },
        "Nothing so far. What you flag or skip waits here, with your comment.",
      ),
    ];
  /** @param {(typeof tasks)[number]} task */
  const row = (task) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        h(
          "a",
          { href: `/annotate?task=${task.task}` },
          task.unit === "note" ? `Note ${task.note}` : `A ${task.unit} in ${task.note}`,
        ),
        h("div", { class: "opening muted small", dir: "auto" }, task.opening),
        task.comment && h("div", { class: "comment", dir: "auto" }, task.comment),
      ),
      h("span", { class: task.state === "flagged" ? "tag caution" : "tag" }, task.state),
    );
  const flaggedFirst = tasks.toSorted((a, b) => a.state.localeCompare(b.state));
  return [
    total > tasks.length &&
      h("p", { class: "muted small" }, `The latest ${tasks.length} of ${number(total)}.`),
    h("ul", { class: "entries" }, flaggedFirst.map(row)),
  ];
}
