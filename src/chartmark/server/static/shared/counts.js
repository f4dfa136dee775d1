// How much has been confirmed for each label, drawn the same way wherever it is shown.

import { h } from "./dom.js";

/** With fewer confirmed examples than this, a label is marked as short of them. */
export const FEW = 50;

/** @param {string} colour */
export const swatch = (colour) => h("span", { class: "swatch", style: { background: colour } });

/** @param {number} value @param {number} most @param {string} colour */
export function bar(value, most, colour = "var(--muted)") {
  const width = `${(100 * value) / Math.max(most, 1)}%`;
  return h("span", { class: "bar" }, h("span", { style: { width, background: colour } }));
}

/** @param {number} value */
export function shortage(value) {
  return value < FEW ? h("span", { class: "tag caution" }, value ? "too few" : "none yet") : null;
}
