// The one place where the API's code points meet the page's UTF-16 offsets.

import { makeLink } from "./markup.js";
import { firstIndex } from "./spans.js";

/** @import { Markup, Sheet } from "./markup.js" */
/** @import { Span } from "./spans.js" */

export class Offsets {
  #units;
  #points;

  /** @param {string} text */
  constructor(text) {
    this.#units = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.#points = this.#units.map((unit, earlier) => unit - earlier);
  }

  /** @param {number} point */
  #toUnits = (point) => point + firstIndex(this.#points, (wide) => wide >= point);
  /** @param {number} unit */
  #toPoints = (unit) => unit - firstIndex(this.#units, (wide) => wide >= unit);

  /** @param {Span} span @returns {Span} */
  readSpan = ([start, end]) => [this.#toUnits(start), this.#toUnits(end)];
  /** @param {Span} span @returns {Span} */
  #writeSpan = ([start, end]) => [this.#toPoints(start), this.#toPoints(end)];

  /** @param {Pick<Sheet, "entities" | "relations">} sheet @returns {Markup} */
  read({ entities, relations }) {
    return {
      entities: entities.map((e) => ({ ...e, fragments: e.fragments.map(this.readSpan) })),
      relations: relations.map(makeLink),
      rejected: [],
    };
  }

  /** @param {Pick<Markup, "entities" | "relations">} markup */
  write({ entities, relations }) {
    return {
      entities: entities.map((e) => ({ ...e, fragments: e.fragments.map(this.#writeSpan) })),
      relations: relations.map(({ id, ...link }) => link),
    };
  }
}
