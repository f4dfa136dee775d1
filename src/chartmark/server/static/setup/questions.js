// Saying what a merge, a retirement or a template will do to the work, and asking first.

import { ask } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { count, listed, number } from "../shared/words.js";
import { beyond, dormant, inUse, LAYERS } from "./draft.js";
import { state, unsaved } from "./project.js";

/** @import { SchemaRecord } from "../shared/labels.js" */
/** @import { Draft, Item, Layer } from "./draft.js" */

/**
 * Confirmed annotations with this label. Attributes are not counted.
 * @param {Layer} layer
 * @param {Item} item
 */
export function used(layer, item) {
  const counts = new Map(Object.entries(layer === "attributes" ? {} : state.usage[layer]));
  return item.sources.reduce((total, name) => total + (counts.get(name) ?? 0), 0);
}

/** @param {Layer} layer @param {Item} item */
const work = (layer, item) => count(used(layer, item), "confirmed annotation");

/** @param {Draft} draft @param {Layer} layer @param {Item} item */
export function mergeTargets(draft, layer, item) {
  /** @param {Item} other */
  const alike = (other) =>
    other.symmetric === item.symmetric && !other.values?.length === !item.values?.length;
  return inUse(draft[layer]).filter(
    (other) => other !== item && other.name && alike(other) && !dormant(draft, other),
  );
}

/** @param {Layer} layer @param {Item} source @param {Item} target */
function mergeEffect(layer, source, target) {
  if (layer === "attributes")
    return `Everything marked ${source.name} will be marked ${target.name}. Where both are set, one value is kept.`;
  const total = number(used(layer, source) + used(layer, target));
  return `${source.name} has ${work(layer, source)} and ${target.name} has ${number(used(layer, target))}. All ${total} will be ${target.name}; any that then coincide become one.`;
}

/** @param {Item} source @param {Item} target */
function recheckChoice(source, target) {
  /** @param {string} value @param {string} title @param {string} detail */
  const choice = (value, title, detail) =>
    h(
      "label",
      { class: "option" },
      h("input", { type: "radio", name: "recheck", value, checked: value === "keep" }),
      h("span", {}, h("strong", {}, title), ` ${detail}`),
    );
  return h(
    "fieldset",
    {},
    h(
      "legend",
      {},
      `If some text was confirmed for only one of ${source.name} and ${target.name}:`,
    ),
    choice("keep", "Keep the work.", "They mean the same, so that text stays confirmed."),
    choice(
      "recheck",
      "Recheck it.",
      "Mentions of the other may have been left unmarked there, so ask about it again.",
    ),
  );
}

/**
 * Resolves to nothing if it is called off.
 * @param {Draft} draft
 * @param {Layer} layer
 * @param {Item} source
 */
export async function askMerge(draft, layer, source) {
  const targets = mergeTargets(draft, layer, source);
  const effect = h("p", { role: "status" });
  const choice = h("div");
  const chosen = () => targets[select.selectedIndex - 1];
  const onchange = () => {
    const target = chosen();
    const marked =
      target && (layer === "attributes" || (used(layer, source) && used(layer, target)));
    effect.replaceChildren(target ? mergeEffect(layer, source, target) : "");
    choice.replaceChildren(marked ? recheckChoice(source, target) : "");
  };
  const options = targets.map((target, place) => h("option", { value: place }, target.name));
  const select = h(
    "select",
    { required: true, onchange },
    h("option", { value: "" }, "Choose…"),
    options,
  );
  const content = [
    h("p", {}, h("label", { class: "field" }, "Merge into", select)),
    effect,
    choice,
    h(
      "p",
      {},
      h("strong", {}, "A merge cannot be undone."),
      unsaved.has("labels") && " Your other label changes are saved with it.",
    ),
  ];
  if (!(await ask(`Merge ${source.name}`, content, ["Merge and save"]))) return;
  return { target: chosen(), recheck: Boolean(choice.querySelector("[value=recheck]:checked")) };
}

/** @param {Layer} layer @param {Item} item */
export function askRetire(layer, item) {
  const kept = used(layer, item) ? `Its ${work(layer, item)}` : "Anything marked with it";
  const content = [
    h(
      "p",
      {},
      `It will no longer be shown, suggested or learned. ${kept} will be kept, and you can restore it at any time.`,
    ),
    layer === "entities" &&
      h("p", {}, "Relations and attributes that need it are put away with it."),
  ];
  return ask(`Retire ${item.name}?`, content, ["Retire"]);
}

/**
 * Resolves to "add", "replace" or nothing.
 * @param {Draft} draft
 * @param {string} title
 * @param {SchemaRecord} template
 */
export async function askTemplate(draft, title, template) {
  /** @param {Layer} layer @param {Item} item */
  const name = (layer, item) =>
    used(layer, item) ? `${item.name} (${work(layer, item)})` : item.name;
  const others = LAYERS.flatMap((layer) =>
    beyond(draft, layer, template)
      .filter((x) => x.name)
      .map((item) => name(layer, item)),
  );
  if (!others.length) return "add";
  const content = [
    h("p", {}, `This template does not have ${listed(others)}.`),
    h(
      "p",
      {},
      "You can keep these beside the template’s labels, or retire them. A retired label keeps its annotations and can be restored.",
    ),
  ];
  /** @type {Record<string, "replace" | "add" | undefined>} */
  const answers = { "Retire them": "replace", "Keep them too": "add" };
  return answers[await ask(`Use “${title}”`, content, Object.keys(answers))];
}
