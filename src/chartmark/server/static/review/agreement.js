// How far the annotators agree.

import { api } from "../shared/api.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { cell, estimate, figures, row } from "../shared/figures.js";
import { count, listed, number } from "../shared/words.js";

/**
 * @typedef {NonNullable<Reply<"GET /agreement">>} Agreement
 * @typedef {Agreement["overall"]["entities"]["overall"]} Measure
 */

const LAYERS = /** @type {const} */ ([
  ["entities", "All entities", true],
  ["lenient_entities", "All entities, any overlap", false],
  ["attributes", "All attributes", true],
  ["relations", "All relations", true],
  ["end_to_end_relations", "All relations, end to end", false],
]);

/** @param {Measure} measure */
const measure = ({ f1, interval, kappa }) => [
  cell(estimate(f1, interval)),
  cell(interval && kappa != null ? kappa.toFixed(2) : ""),
];

/** @param {Agreement} agreement */
function tables({ overall, pairs }) {
  /** @param {string} name @param {Measure} found @param {boolean} [total] */
  const line = (name, found, total) =>
    row(name, [cell(number(found.marked)), measure(found)], total);
  /** @param {(typeof LAYERS)[number]} layer */
  const body = ([key, title, detailed]) =>
    overall[key].overall.marked > 0 &&
    h(
      "tbody",
      {},
      line(title, overall[key].overall, true),
      detailed && Object.entries(overall[key].labels).map(([name, found]) => line(name, found)),
    );
  /** @param {Agreement["pairs"][number]} p */
  const pair = (p) =>
    row(listed(p.annotators), [
      cell(number(p.texts)),
      measure(p.entities.overall),
      measure(p.relations.overall),
    ]);
  return [
    h(
      "p",
      { class: "small" },
      `${count(overall.texts, "text")} of ${count(overall.words, "word")}, as the two people left them before anything was settled.`,
    ),
    h(
      "div",
      { class: "columns small" },
      figures(["", "Marked", "F1", "Kappa"], LAYERS.map(body)),
      figures(
        ["Pair", "Texts", "Entity F1", "Kappa", "Relation F1", "Kappa"],
        h("tbody", {}, pairs.map(pair)),
      ),
    ),
    h(
      "p",
      { class: "muted small" },
      "Attributes and relations are compared on the entities that both marked. Kappa is over words, and over pairs that could be linked. ",
      "The queue picks hard passages, so agreement on ordinary text is likely to be higher.",
    ),
  ];
}

export function startAgreement() {
  const load = () =>
    attempt(byId("agreement"), async () => {
      const { value } = byId("part", HTMLSelectElement);
      const part = /** @type {NonNullable<Query<"GET /agreement">>["part"]} */ (value);
      const found = await api("GET /agreement", { query: { part } });
      draw(
        "agreement",
        found ? tables(found) : h("p", { class: "muted" }, "No text has been annotated twice yet."),
      );
    });
  byId("part").addEventListener("change", load);
  load();
}
