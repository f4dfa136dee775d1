// Keeping the SVG in step with a list of shapes, touching only what changed.

import { svg } from "../shared/dom.js";
import { LAYERS } from "./shapes.js";

export class Drawing {
  #layers;
  #drawn = new Map();

  constructor(root) {
    this.#layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));
    root.replaceChildren(...Object.values(this.#layers));
  }

  /** `classOf` gives a shape's state, such as selected or dimmed. */
  show(shapes, classOf) {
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
      if (update(element, "class", classes) && shape.item?.head && /lit|focus/.test(classes))
        element.parentNode.append(element);
    }
    for (const element of this.#drawn.values()) element.remove();
    this.#drawn = drawn;
  }

  #build({ layer, id, colour, parts }) {
    const style = colour ? { "--colour": colour } : {};
    const group = svg(
      "g",
      { "data-id": id, style },
      parts.map((part) => svg(...part)),
    );
    return this.#layers[layer].appendChild(group);
  }
}

function update(element, name, value) {
  const changed = element.getAttribute(name) !== value;
  if (changed) element.setAttribute(name, value);
  return changed;
}
