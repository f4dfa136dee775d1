// The editor's tables: a row of fields for each entity label, relation and attribute.

import { h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { number } from "../shared/words.js";
import { dormant, inUse, KEYS, NOUNS } from "./draft.js";
import { labelsInWords, pairsInWords, pickLabels, pickPairs } from "./pickers.js";
import { mergeTargets, used } from "./questions.js";

/** @import { Attributes, Child } from "../shared/dom.js" */
/** @import { Draft, Item, Layer } from "./draft.js" */
/** @import { LabelEditor } from "./editor.js" */

/** @typedef {ReturnType<typeof controls>} Controls */

const HEADINGS = {
  entities: [
    "Entity labels",
    "The things you mark in the text. Tick “Main” for each that should have its own rows in the results: a drug and a symptom, but not a dose.",
  ],
  relations: [
    "Relations",
    "Links between two entities, such as a dose and its drug. Tick “Two-way” where direction means nothing. Optional.",
  ],
  attributes: ["Attributes", "Facts about one entity, such as “negated”. Optional."],
};
const COLUMNS = {
  entities: ["Name", "Description", "Colour", "Key", "Main", "Used"],
  relations: ["Name", "Description", "Links", "Two-way", "Used"],
  attributes: ["Name", "Description", "Applies to", "Values"],
};

/**
 * The controls of one row. Each has an id that lasts, so that focus survives redrawing.
 * @param {Layer} layer
 * @param {Item} item
 * @param {LabelEditor} editor
 */
function controls(layer, item, editor) {
  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {string} part
   * @param {string} title
   * @param {Attributes} attributes
   * @param {Child[]} children
   */
  const control = (tag, part, title, attributes, ...children) => {
    const name = `${title} ${item.name || `new ${NOUNS[layer]}`}`;
    return h(tag, { id: `${part}-${item.id}`, "aria-label": name, ...attributes }, ...children);
  };
  /**
   * @template {keyof Item} Field
   * @param {Field} field
   * @param {string} title
   * @param {(box: HTMLInputElement) => Item[Field]} read
   * @param {Attributes} attributes
   */
  const input = (field, title, read, attributes) => {
    const oninput = () => {
      item[field] = read(box);
      editor.changed();
    };
    const box = control("input", field, title, { autocomplete: "off", oninput, ...attributes });
    return box;
  };
  return {
    control,
    input,
    /** @param {"name" | "description"} field @param {string} title @param {Attributes} [more] */
    text: (field, title, more) =>
      input(field, title, (box) => box.value.trim(), { value: item[field], ...more }),
    /** @param {"head" | "symmetric"} field @param {string} title @param {Attributes} [more] */
    flag: (field, title, more) =>
      input(field, title, (box) => box.checked, {
        type: "checkbox",
        checked: item[field],
        ...more,
      }),
    /**
     * @param {string} title
     * @param {(draft: Draft, item: Item) => Promise<void>} pick
     * @param {(draft: Draft, item: Item) => string} words
     */
    picker: (title, pick, words) => {
      const onclick = () => pick(editor.draft, item).then(() => editor.redraw());
      const button = control("button", "pick", title, {
        class: "picker",
        "aria-haspopup": "dialog",
        onclick,
      });
      editor.follow(() => {
        button.textContent = button.title = words(editor.draft, item);
      });
      return button;
    },
  };
}

/** @param {Item} item @param {LabelEditor} editor @param {Controls["control"]} control */
function keyChoice(item, editor, control) {
  const onchange = () => {
    const holder = editor.draft.entities.find((entity) => entity.key === select.value);
    if (holder) holder.key = item.key;
    item.key = select.value || null;
    editor.redraw();
  };
  /** @param {string} key */
  const title = (key) => (/^[A-Z]$/.test(key) ? `Shift+${key}` : key || "None");
  const keys = [...new Set([...KEYS, item.key ?? ""])];
  const options = keys.map((key) =>
    h("option", { value: key, selected: key === (item.key ?? "") }, title(key)),
  );
  const select = control("select", "key", "Key for", { onchange }, options);
  return select;
}

/** @param {string} colour */
const sixDigits = (colour) => colour.replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
/** @param {HTMLInputElement} box */
const splitValues = (box) => [
  ...new Set(
    box.value
      .split(",")
      .map((value) => value.trim())
      .filter(Boolean),
  ),
];

/** A relation is stored with or without a direction, and one cannot be made up afterwards. */
const SETTLED = { disabled: true, title: "This cannot change once the relation has been used." };

/** @type {Record<Layer, (item: Item, controls: Controls, editor: LabelEditor) => Child[]>} */
const CELLS = {
  entities: (item, { control, input, flag }, editor) => [
    input("colour", "Colour of", (box) => box.value, {
      type: "color",
      value: sixDigits(must(item.colour)),
    }),
    keyChoice(item, editor, control),
    flag("head", "Main label:"),
    number(used("entities", item)),
  ],
  relations: (item, { picker, flag }) => [
    picker("Pairs linked by", pickPairs, pairsInWords),
    flag("symmetric", "Two-way:", used("relations", item) ? SETTLED : {}),
    number(used("relations", item)),
  ],
  attributes: (item, { picker, input }) => [
    picker("Labels for", pickLabels, labelsInWords),
    input("values", "Values, between commas, of", splitValues, {
      value: must(item.values).join(", "),
      placeholder: "Yes or no; or list: a, b, c",
    }),
  ],
};

/** @param {Layer} layer @param {Item} item @param {LabelEditor} editor */
function row(layer, item, editor) {
  const parts = controls(layer, item, editor);
  /** @param {string} title @param {(layer: Layer, item: Item) => unknown} act */
  const action = (title, act) =>
    parts.control(
      "button",
      title,
      title,
      { class: "quiet", onclick: () => act(layer, item) },
      title,
    );
  const saved = item.sources.length > 0;
  const cells = [
    parts.text("name", "Name of", { maxlength: 100 }),
    parts.text("description", "Description of", { title: item.description }),
    ...CELLS[layer](item, parts, editor),
    [
      saved && mergeTargets(editor.draft, layer, item).length > 0 && action("Merge", editor.merge),
      action(saved ? "Retire" : "Remove", editor.retire),
    ],
  ];
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

/** @param {Layer} layer @param {LabelEditor} editor */
function retiredList(layer, editor) {
  const retired = editor.draft[layer].filter((item) => item.retired);
  /** @param {Item} item */
  const button = (item) =>
    h(
      "button",
      { class: "quiet", onclick: () => editor.restore(item) },
      `Restore ${item.name}`,
      used(layer, item) > 0 && ` (${number(used(layer, item))})`,
    );
  return retired.length > 0 && [h("span", { class: "muted" }, "Retired:"), retired.map(button)];
}

/** @param {LabelEditor} editor */
function denialOffer(editor) {
  const offer = h(
    "button",
    { id: "add-denials", onclick: editor.addDenials },
    "Add negation and the like",
  );
  return [
    offer,
    h("span", { class: "muted small" }, "Without them, “no fever” counts as a mention of fever."),
  ];
}

/** @param {Layer} layer @param {LabelEditor} editor */
export function table(layer, editor) {
  const { draft } = editor;
  const items = inUse(draft[layer]).filter((item) => !dormant(draft, item));
  if (layer !== "entities" && !draft.entities.length) return "";
  const head = h(
    "tr",
    {},
    COLUMNS[layer].map((title) => h("th", { scope: "col" }, title)),
    h("td"),
  );
  return h(
    "div",
    {},
    h("h3", {}, HEADINGS[layer][0]),
    h("p", { class: "muted small" }, HEADINGS[layer][1]),
    items.length > 0 &&
      h(
        "table",
        { class: layer },
        h("thead", {}, head),
        h(
          "tbody",
          {},
          items.map((item) => row(layer, item, editor)),
        ),
      ),
    h(
      "div",
      { class: "row" },
      h("button", { id: `add-${layer}`, onclick: () => editor.add(layer) }, `Add ${NOUNS[layer]}`),
      layer === "attributes" && !items.length && denialOffer(editor),
      retiredList(layer, editor),
    ),
  );
}
