// Building elements. Strings always become text, never markup.

/**
 * Not a number, so that `list.length && …` cannot put a 0 on the page.
 * @typedef {Node | string | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 * @typedef {{[E in keyof HTMLElementEventMap as `on${E}`]?:
 *   (event: HTMLElementEventMap[E]) => unknown}} Listeners
 * @typedef {string | number | boolean | null | undefined} Value
 * @typedef {Listeners & Record<string, Value | Record<string, string> | Function>} Attributes
 */

const SVG = "http://www.w3.org/2000/svg";

/**
 * The content as one list, without what is `false` or missing.
 * @param {Child} content
 * @returns {(Node | string)[]}
 */
export function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content == null || content === false ? [] : [content];
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on"))
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    // The security policy forbids style attributes, but not setting properties.
    else if (name === "style")
      for (const [key, setting] of Object.entries(value)) element.style.setProperty(key, setting);
    else element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...flatten(children));
  return element;
}

/**
 * `h("button", {class: "primary", onclick}, "Save")`
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/**
 * The element that the page is known to have, by default of any HTML kind.
 * @template {Element} [E=HTMLElement]
 * @param {string} id
 * @param {new () => E} [kind]
 * @returns {E}
 */
export function byId(id, kind) {
  /** @type {Element | null} */
  const element = document.getElementById(id);
  if (element instanceof (kind ?? HTMLElement)) return /** @type {E} */ (element);
  throw new TypeError(`The page has no ${kind?.name ?? "element"} with the id ${id}.`);
}

/**
 * The nearest match of the selector around where the event happened.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | SVGElement | null}
 */
export const closest = ({ target }, selector) =>
  target instanceof Element ? target.closest(selector) : null;

/**
 * The value of the radio button of this name that is chosen, if one is.
 * @param {HTMLElement} within
 * @param {string} name
 */
export const ticked = (within, name) =>
  [...within.querySelectorAll("input")].find((input) => input.name === name && input.checked)
    ?.value;

/**
 * Replace what the element with this id holds. Lists are flattened, and `false` left out.
 * @param {string} id
 * @param {Child[]} children
 */
export const draw = (id, ...children) => byId(id).replaceChildren(...flatten(children));
