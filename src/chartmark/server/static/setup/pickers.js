// Choosing the entity labels that a relation links, or that an attribute applies to.

import { ask } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { count, listed } from "../shared/words.js";
import { entityOf, inUse, liveLabels, livePairs } from "./draft.js";

/** @import { Draft, Item } from "./draft.js" */

/** @param {Item} entity */
const title = (entity) => entity.name || "(no name yet)";

/** @param {Draft} draft @param {Item} relation */
export function pairsInWords(draft, relation) {
  const once = new Map(
    livePairs(draft, relation).map((pair) => [
      String(relation.symmetric ? pair.toSorted() : pair),
      pair,
    ]),
  );
  const pairs = [...once.values()].map((pair) => pair.map((id) => title(entityOf(draft, id))));
  if (pairs.length > 3) return count(pairs.length, "pair");
  return pairs.map((pair) => pair.join(relation.symmetric ? " ↔ " : " → ")).join(", ") || "Choose…";
}

/** @param {Draft} draft @param {Item} attribute */
export function labelsInWords(draft, attribute) {
  return (
    listed(liveLabels(draft, attribute).map((id) => title(entityOf(draft, id)))) || "Every label"
  );
}

/**
 * A box for each pair, so that exactly what is ticked is allowed.
 * @param {Draft} draft
 * @param {Item} relation
 */
export async function pickPairs(draft, relation) {
  const entities = inUse(draft.entities);
  const chosen = new Set(must(relation.arguments).map(String));
  /** @param {number} a @param {number} b */
  const spellings = (a, b) => (relation.symmetric ? [`${a},${b}`, `${b},${a}`] : [`${a},${b}`]);
  /** @param {Item} from @param {Item} to */
  const cell = (from, to) => {
    if (relation.symmetric && entities.indexOf(from) > entities.indexOf(to)) return h("td");
    const keys = spellings(from.id, to.id);
    const onchange = () => {
      if (box.checked) chosen.add(keys[0]);
      else for (const key of keys) chosen.delete(key);
    };
    const checked = keys.some((key) => chosen.has(key));
    const name = `${title(from)} ${relation.symmetric ? "and" : "to"} ${title(to)}`;
    const box = h("input", { type: "checkbox", "aria-label": name, checked, onchange });
    return h("td", {}, h("label", { title: name }, box));
  };
  const corner = h("td", { class: "muted" }, relation.symmetric ? "" : "From ↓  To →");
  const grid = h(
    "table",
    { class: "pairs" },
    h(
      "tr",
      {},
      corner,
      entities.map((to) => h("th", { scope: "col" }, title(to))),
    ),
    entities.map((from) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, title(from)),
        entities.map((to) => cell(from, to)),
      ),
    ),
  );
  const help = h(
    "p",
    { class: "muted" },
    "Tick each pair that it may link. Relations you have already marked are kept.",
  );
  if (await ask(`What can ${relation.name || "this relation"} link?`, [help, grid], ["Done"])) {
    relation.arguments = [...chosen].map((key) => key.split(",").map(Number));
  }
}

/** @param {Draft} draft @param {Item} attribute */
export async function pickLabels(draft, attribute) {
  const entities = inUse(draft.entities);
  const boxes = entities.map((entity) =>
    h("input", { type: "checkbox", checked: must(attribute.labels).includes(entity.id) }),
  );
  const content = [
    h("p", { class: "muted" }, "With none ticked, it applies to every label."),
    entities.map((entity, place) =>
      h("label", { class: "line" }, boxes[place], ` ${title(entity)}`),
    ),
  ];
  if (
    await ask(
      `Which labels can be ${attribute.name ? `marked “${attribute.name}”` : "given this attribute"}?`,
      content,
      ["Done"],
    )
  ) {
    const ticked = entities.filter((_, place) => boxes[place].checked).map((entity) => entity.id);
    const retired = must(attribute.labels).filter((id) => entityOf(draft, id).retired);
    attribute.labels = ticked.length ? [...ticked, ...retired] : [];
  }
}
