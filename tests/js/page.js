// Enough of a browser for modules that build elements or measure text. Import it before them.

import { parseHTML } from "linkedom";

/** Every character is this wide, so that a layout can be worked out by hand. */
export const CHARACTER = 7;

const { document, Element, HTMLElement } = parseHTML(
  '<html><body><p id="message" hidden></p></body></html>',
);
const create = document.createElement.bind(document);
const context = { measureText: (text) => ({ width: CHARACTER * text.length }) };
document.createElement = (tag) => (tag === "canvas" ? { getContext: () => context } : create(tag));

Object.assign(globalThis, {
  document,
  Element,
  HTMLElement,
  addEventListener() {},
  getComputedStyle: () => ({ fontFamily: "monospace" }),
});
