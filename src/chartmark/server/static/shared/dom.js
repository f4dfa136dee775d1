// Building elements. Strings always become text, never markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The security policy forbids style attributes, but not setting properties.
    else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** `h("button", {class: "primary", onclick}, "Save")` */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

export const byId = (id) => document.getElementById(id);

/** Replace what the element with this id holds. Lists are flattened, and `false` left out. */
export const draw = (id, ...children) =>
  byId(id).replaceChildren(...h("div", {}, children).childNodes);
