// Scores with their intervals, and tables of them.

import { h } from "./dom.js";
import { percent } from "./words.js";

/** @import { Child } from "./dom.js" */

export const TOO_FEW = "too few to tell";

/** @param {number} share @param {boolean} near */
const points = (share, near) => (100 * share).toFixed(near ? 1 : 0);

/**
 * "84% (79–88)". A tenth of a point is shown only where the interval is that narrow.
 * @param {number | null} value
 * @param {[number, number] | null} interval
 */
export function estimate(value, interval) {
  if (!interval || value === null) return h("span", { class: "muted" }, TOO_FEW);
  const near = interval[1] - interval[0] < 0.04;
  const [low, high] = interval.map((end) => points(end, near));
  return [
    h("strong", {}, near ? `${points(value, near)}%` : percent(value)),
    h("span", { class: "muted" }, ` (${low}–${high})`),
  ];
}

/** @param {Child[]} content */
export const cell = (...content) => h("td", { class: "figure" }, content);

/**
 * A table whose first column names the rows, and whose others hold figures.
 * @param {Child[]} titles
 * @param {Child[]} bodies
 */
export function figures([first, ...titles], ...bodies) {
  const head = h(
    "tr",
    {},
    h("th", {}, first),
    titles.map((title) => h("th", { class: "figure" }, title)),
  );
  return h(
    "div",
    { class: "sideways" },
    h("table", { class: "figures" }, h("thead", {}, head), bodies),
  );
}

/** @param {Child} name @param {Child} cells @param {boolean} total */
export const row = (name, cells, total = false) =>
  h("tr", { class: total && "total" }, h("th", { scope: "row" }, name), cells);

/**
 * Pieces of a note, with those that are picked out marked.
 * @param {[text: string, picked: boolean][]} pieces
 */
export const excerpt = (pieces) =>
  h(
    "span",
    { dir: "auto" },
    pieces.map(([text, picked]) => (picked ? h("mark", {}, text) : text)),
  );
