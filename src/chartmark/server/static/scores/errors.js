// The errors of the last scoring, in context.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { excerpt } from "../shared/figures.js";
import { count } from "../shared/words.js";

/** @import { Assessment } from "./tables.js" */

/**
 * @typedef {Reply<"POST /errors">["errors"][number]} ShownError
 * @typedef {Required<Sent<"POST /errors">>} Filter
 */

const KINDS = {
  miss: "missed",
  "false alarm": "false alarm",
  confusion: "wrong label",
  boundary: "wrong edges",
};
const [list, result] = [byId("errors"), byId("error-result")];
/** @type {Assessment["splits"]} */
let scored = {};
let [warned, asked] = [false, 0];

/** @param {ShownError} error */
function entry({ note, kind, gold, predicted }) {
  /** @param {string} who @param {ShownError["gold"]} found */
  const side = (who, found) =>
    found &&
    h(
      "div",
      { class: "side" },
      h("span", { class: "who" }, `${who}: `, h("strong", {}, found.label)),
      excerpt(found.text),
    );
  return h(
    "li",
    {},
    h("span", {}, h("span", { class: "tag" }, KINDS[kind])),
    h("div", {}, side("Annotated", gold), side("Model", predicted)),
    h(
      "a",
      {
        class: "small",
        href: `/annotate?${new URLSearchParams({ note })}`,
        title: "Open the note",
      },
      note,
    ),
  );
}

/** @param {number} offset */
async function load(offset) {
  /** @param {string} name */
  const chosen = (name) => byId(`error-${name}`, HTMLSelectElement).value || null;
  const split = /** @type {Filter["split"]} */ (chosen("split"));
  const kind = /** @type {Filter["kind"]} */ (chosen("kind"));
  const label = chosen("label");
  const turn = ++asked;
  const page = scored[split]
    ? await api("POST /errors", { body: { split, kind, label, offset } })
    : { total: 0, labels: {}, errors: [] };
  const next =
    !scored[split] && split === "validation" && (await api("GET /rounds")).next_to_validate;
  if (turn !== asked) return;
  if (!offset) list.replaceChildren();
  list.append(...page.errors.map(entry));
  draw(
    "error-label",
    h("option", { value: "" }, "any"),
    Object.entries(page.labels).map(([name, n]) =>
      h("option", { value: name, selected: name === label }, `${name} (${n})`),
    ),
  );
  const onward = next
    ? [
        " ",
        h(
          "a",
          { href: `/annotate?${new URLSearchParams({ note: next })}` },
          "Annotate a validation note",
        ),
        ".",
      ]
    : [];
  draw(
    "error-result",
    !scored[split] &&
      h(
        "p",
        { class: "muted" },
        `They appear here once ${split} notes have been annotated and scored.`,
        onward,
      ),
  );
  byId("error-total").textContent = scored[split] ? count(page.total, "error") : "";
  byId("more-errors").hidden = list.children.length >= page.total;
}

/** @param {Event} event */
async function changed({ target }) {
  if (target === byId("error-split")) byId("error-label", HTMLSelectElement).value = "";
  if (byId("error-split", HTMLSelectElement).value === "test" && scored.test && !warned) {
    const why =
      "Whatever you change after seeing them is fitted to the test notes, so their scores become too high. The study report counts each look.";
    warned = Boolean(
      await ask("Look at the errors on test notes?", [h("p", {}, why)], ["Look anyway"]),
    );
    if (!warned) byId("error-split", HTMLSelectElement).value = "validation";
  }
  await load(0);
}

/**
 * A new scoring goes back to the validation notes, so that no look at test errors is an accident.
 * @param {Assessment | null} assessment
 */
export function showErrors(assessment) {
  scored = assessment?.splits ?? {};
  byId("error-split", HTMLSelectElement).value = "validation";
  attempt(result, () => load(0));
}

byId("error-filter").addEventListener("change", (event) => attempt(result, () => changed(event)));
byId("more-errors").addEventListener("click", () =>
  attempt(result, () => load(list.children.length)),
);
