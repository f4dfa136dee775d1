// Whether more annotation will pay, as a whole and for each label.

import { FEW } from "../shared/counts.js";
import { h } from "../shared/dom.js";
import { notice } from "../shared/feedback.js";
import { cell, figures, row } from "../shared/figures.js";
import { must } from "../shared/must.js";
import { listed, number, percent } from "../shared/words.js";

/**
 * @typedef {Reply<"GET /status">["outlook"]} Outlook
 * @typedef {NonNullable<Outlook>["signals"][number]} Signal
 */

/** @type {Partial<Record<Signal["state"], string>>} */
const TAGS = { learned: "good", "lacks examples": "caution", "never predicted": "caution" };
let unfolded = false;

/** @param {number} value */
const gain = (value) =>
  value < 0.005
    ? "under half a point"
    : `about ${(100 * value).toFixed(value < 0.03 ? 1 : 0)} points`;
/** @param {string[]} names */
const short = (names) =>
  listed(names.length > 8 ? [...names.slice(0, 6), `${names.length - 6} others`] : names);

/** @param {Outlook} found */
export function outlook(found) {
  if (!found)
    return [
      h(
        "p",
        { class: "muted" },
        "Once a model has been trained, this says what another hour is likely to bring.",
      ),
    ];
  const { stop, signals, words_an_hour: pace } = found;
  const gains = signals
    .filter((s) => !s.label && s.hour_gain != null)
    .map((s) => `${gain(must(s.hour_gain))} for ${s.layer}`);
  /** @param {Signal["state"][]} states */
  const having = (...states) =>
    signals.filter((s) => s.label && states.includes(s.state)).map((s) => s.label);
  const [lacking, silent, improving] = [
    having("lacks examples"),
    having("never predicted"),
    having("improving"),
  ];
  const slow = signals.every((s) => s.label || (s.hour_gain ?? 1) < 0.005);
  const going = slow ? "It still improves, but slowly." : "Yes, keep going.";
  const verdict = stop
    ? "Little more will come of the queue."
    : gains.length
      ? going
      : "Too early to tell. Keep going.";
  const details = h(
    "details",
    { open: unfolded },
    h("summary", {}, "The signals for each label"),
    table(signals),
  );
  details.addEventListener("toggle", () => {
    unfolded = details.open;
  });
  return [
    notice(
      stop ? "good" : "",
      h("strong", {}, verdict),
      gains.length > 0 &&
        ` Another hour (some ${number(Number(pace.toPrecision(2)))} words) is likely to raise F1 by ${listed(gains)}.`,
    ),
    lacking.length > 0 &&
      h(
        "p",
        {},
        `Not learned, with under ${FEW} examples in training notes: ${short(lacking)}. `,
        h("a", { href: "/search" }, "Search for more"),
        ".",
      ),
    silent.length > 0 &&
      h("p", {}, `Not learned, as the model never predicts them: ${short(silent)}.`),
    stop && improving.length > 0 && h("p", {}, `Still improving: ${short(improving)}.`),
    details,
  ];
}

/** @param {Signal[]} signals */
function table(signals) {
  /**
   * @template T
   * @param {T | null} value
   * @param {(value: T) => string} shown
   */
  const known = (value, shown) =>
    cell(value == null ? h("span", { class: "muted" }, "–") : shown(value));
  /** @param {Signal} s */
  const line = (s) =>
    row(
      s.label || `All ${s.layer}`,
      [
        cell(h("span", { class: `tag ${TAGS[s.state] ?? ""}` }, s.state)),
        known(s.change, percent),
        known(s.corrections, (now) => `${must(s.peak_corrections).toFixed(1)} → ${now.toFixed(1)}`),
        known(s.levelled_off, (level) => (level ? "level" : "rising")),
        cell(
          s.hour_gain == null
            ? `+${number(s.hour_examples)} ex.`
            : `+${(100 * s.hour_gain).toFixed(1)}`,
        ),
      ],
      !s.label,
    );
  return h(
    "div",
    { class: "small" },
    figures(["", "", "Change", "Edits", "Validation", "Hour"], h("tbody", {}, signals.map(line))),
    h(
      "p",
      { class: "muted" },
      "Change: predictions on unread text that the last fifth of the work altered. Edits: corrections for each annotation, at their highest and now. ",
      "Hour: the points of F1, or the examples, that another hour may bring. No test note is used.",
    ),
  );
}
