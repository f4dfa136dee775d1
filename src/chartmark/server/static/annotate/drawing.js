// Keeping the SVG in step with a list of shapes, touching only what changed.

import { svg } from "../shared/dom.js";
import { LAYERS } from "./shapes.js";

/** @import { Shape } from "./shapes.js" */

export class Drawing {
  #layers;
  /** @type {Map<string, SVGElement>} */
  #drawn = new Map();

  /** @param {SVGElement} root */
  constructor(root) {
    this.#layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));
    root.replaceChildren(...Object.values(this.#layers));
  }

  /**
   * `classOf` gives a shape's state, such as selected or dimmed.
   * @param {Shape[]} shapes
   * @param {(shape: Shape) => string} classOf
   */
  show(shapes, classOf) {
    /** @type {Map<string, SVGElement>} */
    const drawn = new Map();
    for (const shape of shapes) {
      let key = JSON.stringify([shape.layer, shape.id, shape.colour, shape.parts]);
      while (drawn.has(key)) key += "+";
      const element = this.#drawn.get(key) ?? this.#build(shape);
      this.#drawn.delete(key);
      drawn.set(key, element);
      update(element, "transform", `translate(0 ${shape.y})`);
      const classes = `${shape.kind ?? ""} ${classOf(shape)}`.trim();
      // Links can share a trunk and its label, so the one to notice goes on top.
      const isLink = shape.item && !shape.item.fragments;
      if (update(element, "class", classes) && isLink && /lit|focus/.test(classes))
        this.#layers[shape.layer].append(element);
    }
    for (const element of this.#drawn.values()) element.remove();
    this.#drawn = drawn;
  }

  /** @param {Shape} shape */
  #build({ layer, id, colour, parts }) {
    const style = colour && { "--colour": colour };
    const group = svg(
      "g",
      { "data-id": id, style },
      parts.map((part) => svg(...part)),
    );
    return this.#layers[layer].appendChild(group);
  }
}

/** @param {SVGElement} element @param {string} name @param {string} value */
function update(element, name, value) {
  const changed = element.getAttribute(name) !== value;
  if (changed) element.setAttribute(name, value);
  return changed;
}
