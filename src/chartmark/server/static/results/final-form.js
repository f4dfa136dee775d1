// Choosing the final model's layers and options.

import { byId, h } from "../shared/dom.js";
import { keysOf } from "../shared/keys-of.js";
import { must } from "../shared/must.js";

/** @import { FinalModel } from "./final-words.js" */

/** @typedef {keyof typeof TITLES} Layer */

const TITLES = { entities: "Entities", relations: "Relations" };
/** @type {Reply<"GET /final-model/choices">} */
let offers = {};

const offeredLayers = () => keysOf(TITLES).filter((layer) => layer in offers);
/** @param {Layer} layer */
const modelChoice = (layer) => byId(`final-${layer}`, HTMLSelectElement);

/** @param {Layer} layer */
const chosen = (layer) =>
  must(offers[layer].find((offer) => offer.name === modelChoice(layer).value));
/** @param {Layer} layer */
const encoderOf = (layer) => chosen(layer).options.find((option) => option.key === "encoder");
/** @param {Layer} layer */
const encoderBox = (layer) => byId(`final-${layer}-encoder`, HTMLInputElement);
/** @param {Layer} layer */
const defaultEncoder = (layer) => `${encoderOf(layer)?.default ?? ""}`;

function showChoice() {
  const layers = offeredLayers();
  for (const layer of layers) must(encoderBox(layer).parentElement).hidden = !encoderOf(layer);
  byId("final-download").hidden = !layers.some(encoderOf);
  const keys = layers.flatMap((layer) =>
    chosen(layer)
      .options.filter((option) => option !== encoderOf(layer))
      .flatMap((option) => [
        h("dt", {}, h("code", {}, `${layer}.${option.key}=${option.default ?? "…"}`)),
        h("dd", {}, option.description),
      ]),
  );
  byId("final-keys").replaceChildren(...keys);
}

/** @param {Layer} layer */
function row(layer) {
  const onchange = () => {
    encoderBox(layer).value = defaultEncoder(layer);
    showChoice();
  };
  const box = {
    id: `final-${layer}-encoder`,
    "aria-label": `Encoder for ${layer}`,
    placeholder: "Its name or folder",
    spellcheck: "false",
  };
  return h(
    "div",
    { class: "row" },
    h("label", { for: `final-${layer}` }, TITLES[layer]),
    h(
      "select",
      { id: `final-${layer}`, onchange },
      offers[layer].map(({ name }) => h("option", { value: name }, name)),
    ),
    h("label", { class: "beside" }, "Encoder", h("input", box)),
  );
}

/**
 * Offer these models, starting from the recipe that was last used, if any.
 * @param {Reply<"GET /final-model/choices">} choices
 * @param {FinalModel["recipe"] | undefined} recipe
 */
export function drawForm(choices, recipe) {
  offers = choices;
  const options = { ...recipe?.options };
  byId("final-layers").replaceChildren(...offeredLayers().map(row));
  for (const layer of offeredLayers()) {
    const used = offers[layer].find(({ name }) => name === recipe?.[layer]);
    if (used) modelChoice(layer).value = used.name;
    encoderBox(layer).value = options[`${layer}.encoder`] ?? defaultEncoder(layer);
    delete options[`${layer}.encoder`];
  }
  byId("final-options", HTMLTextAreaElement).value = Object.entries(options)
    .map((pair) => pair.join("="))
    .join("\n");
  byId("final-more", HTMLDetailsElement).open = Object.keys(options).length > 0;
  byId("final-train", HTMLButtonElement).disabled = false;
  showChoice();
}

export function readForm() {
  /** @type {Sent<"POST /final-model/training"> & {options: Record<string, string>}} */
  const recipe = { relations: null, options: {} };
  const lines = byId("final-options", HTMLTextAreaElement).value.split("\n");
  for (const line of lines.filter((text) => text.trim())) {
    const [, key, value] = line.match(/^([^=]+)=(.*)$/) ?? [];
    if (!key) throw new Error(`Write each further option as key=value. “${line}” is not.`);
    if (/(^|\.)encoder$/.test(key.trim()))
      throw new Error("Give the encoder in its own box, beside the model.");
    recipe.options[key.trim()] = value.trim();
  }
  for (const layer of offeredLayers()) {
    recipe[layer] = chosen(layer).name;
    if (encoderOf(layer)) recipe.options[`${layer}.encoder`] = encoderBox(layer).value.trim();
  }
  return recipe;
}
