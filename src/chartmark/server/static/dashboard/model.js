// What training is doing, and the models it has made.

import { h } from "../shared/dom.js";
import { notice } from "../shared/feedback.js";
import { number, when } from "../shared/words.js";

/** @type {Record<string, string>} */
const STATES = {
  starting: "Training is getting ready.",
  training: "Learning from your latest work. You need not wait.",
  idle: "Waiting for more work. It learns each time you confirm something.",
  stopped: "Training has stopped, and will try again shortly.",
};

/**
 * For the top of the page, where it cannot be missed.
 * @param {Reply<"GET /training">} training
 */
export function failure({ state, failure: why }) {
  const stopped = state === "stopped";
  return [
    why &&
      notice(
        stopped ? "error" : "",
        why,
        stopped ? " Your work is still being saved." : " It has been restarted.",
      ),
  ];
}

/** @param {string} state @param {boolean} given */
export function training(state, given) {
  return [
    h("p", {}, STATES[state]),
    given &&
      h(
        "p",
        { class: "small" },
        "Suggestions come from the model you gave, until this project’s own does as well.",
      ),
  ];
}

/** @param {Reply<"GET /status">["models"]} models @param {number | null} inUse */
export function versions(models, inUse) {
  if (!models.length)
    return [
      h(
        "p",
        { class: "muted" },
        "There is no model yet. The first is trained once you confirm a passage.",
      ),
    ];
  /** @param {(typeof models)[number]} model */
  const row = (model) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", title: model.version },
        `${model.model} `,
        model.model === inUse && h("span", { class: "tag good" }, "in use"),
      ),
      h("td", {}, when(model.time)),
      h(
        "td",
        { class: "figure" },
        model.origin === "given" ? "given to the project" : `${number(model.words)} words`,
      ),
    );
  const head = h(
    "tr",
    {},
    h("th", {}, "Version"),
    h("th", {}, "Made"),
    h("th", { class: "figure" }, "Confirmed by then"),
  );
  return [h("table", { class: "small" }, h("thead", {}, head), h("tbody", {}, models.map(row)))];
}
