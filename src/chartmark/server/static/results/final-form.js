// Choosing the final model's layers and options.

import { byId, h } from "../shared/dom.js";

const TITLES = { entities: "Entities", relations: "Relations" };
let offers = {};

const chosen = (layer) =>
  offers[layer].find((offer) => offer.name === byId(`final-${layer}`).value);
const encoderOf = (layer) => chosen(layer).options.find((option) => option.key === "encoder");
const encoderBox = (layer) => byId(`final-${layer}-encoder`);

function showChoice() {
  const layers = Object.keys(offers);
  for (const layer of layers) encoderBox(layer).parentElement.hidden = !encoderOf(layer);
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

function row(layer) {
  const onchange = () => {
    encoderBox(layer).value = encoderOf(layer)?.default ?? "";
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

/** Offer these models, starting from the recipe that was last used, if any. */
export function drawForm(choices, recipe) {
  offers = choices;
  const options = { ...recipe?.options };
  byId("final-layers").replaceChildren(...Object.keys(offers).map(row));
  for (const layer in offers) {
    if (offers[layer].some(({ name }) => name === recipe?.[layer]))
      byId(`final-${layer}`).value = recipe[layer];
    encoderBox(layer).value = options[`${layer}.encoder`] ?? encoderOf(layer)?.default ?? "";
    delete options[`${layer}.encoder`];
  }
  byId("final-options").value = Object.entries(options)
    .map((pair) => pair.join("="))
    .join("\n");
  byId("final-more").open = Object.keys(options).length > 0;
  byId("final-train").disabled = false;
  showChoice();
}

export function readForm() {
  const recipe = { relations: null, options: {} };
  for (const line of byId("final-options")
    .value.split("\n")
    .filter((text) => text.trim())) {
    const [, key, value] = line.match(/^([^=]+)=(.*)$/) ?? [];
    if (!key) throw new Error(`Write each further option as key=value. “${line}” is not.`);
    if (/(^|\.)encoder$/.test(key.trim()))
      throw new Error("Give the encoder in its own box, beside the model.");
    recipe.options[key.trim()] = value.trim();
  }
  for (const layer in offers) {
    recipe[layer] = chosen(layer).name;
    if (encoderOf(layer)) recipe.options[`${layer}.encoder`] = encoderBox(layer).value.trim();
  }
  return recipe;
}
