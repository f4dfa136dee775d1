// Choosing from a list by typing part of a name.

import { h } from "../shared/dom.js";
import { ask } from "./dialogs.js";
import { digitOf } from "./keyboard.js";

/**
 * @template T
 * @typedef {object} Pickable
 * @property {string} name
 * @property {T} value
 * @property {string} detail
 * @property {string} [colour]
 * @property {string | null} [key]
 */

/** @param {string} text */
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * @template T
 * @param {Pickable<T>[]} options
 * @param {string} query
 */
function matching(options, query) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  /** @param {Pickable<T>} option */
  const rank = ({ name }) =>
    fold(name) === words.join(" ") ? 0 : fold(name).startsWith(words[0] ?? "") ? 1 : 2;
  return options
    .filter(({ name }) => words.every((word) => fold(name).includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * A digit `key` picks while nothing is typed.
 * @template T
 * @param {string} title
 * @param {Pickable<T>[]} options
 * @returns {Promise<T | undefined>}
 */
export function pick(title, options) {
  return ask({ class: "picker", "aria-label": title }, (close) => {
    let [shown, current] = [options, 0];
    const list = h("ul", { role: "listbox", id: "options" });
    /** @param {Pickable<T>} option @param {number} place */
    const row = ({ name, value, detail, colour, key }, place) =>
      h(
        "li",
        {
          role: "option",
          id: `option-${place}`,
          "aria-selected": `${place === current}`,
          onclick: () => close(value),
        },
        colour && h("i", { class: "swatch", style: { "--colour": colour } }),
        h("span", {}, name),
        h("small", {}, detail),
        key && h("kbd", {}, key),
      );
    const draw = () => {
      list.replaceChildren(
        ...(shown.length ? shown.map(row) : [h("li", { class: "muted" }, "Nothing matches.")]),
      );
      input.setAttribute("aria-activedescendant", `option-${current}`);
      list.children[current].scrollIntoView({ block: "nearest" });
    };
    const oninput = () => {
      [shown, current] = [matching(options, input.value), 0];
      draw();
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const keyed = !input.value && options.find(({ key }) => key && key === digitOf(event));
      const chosen =
        event.key === "Enter" && !event.repeat && !event.isComposing ? shown[current] : keyed;
      if (step || chosen) event.preventDefault();
      if (chosen) close(chosen.value);
      else if (step && shown.length) {
        current = (current + step + shown.length) % shown.length;
        draw();
      }
    };
    const input = h("input", {
      role: "combobox",
      "aria-controls": "options",
      "aria-label": title,
      placeholder: "Type to filter",
      autocomplete: "off",
      autofocus: true,
      oninput,
      onkeydown,
    });
    draw();
    return [h("h2", {}, title), input, list];
  });
}
