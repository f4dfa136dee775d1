// The one place where the API's code points meet the page's UTF-16 offsets.

import { makeLink } from "./markup.js";
import { firstIndex } from "./spans.js";

export class Offsets {
  #units;
  #points;

  constructor(text) {
    this.#units = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.#points = this.#units.map((unit, earlier) => unit - earlier);
  }

  #toUnits = (point) => point + firstIndex(this.#points, (wide) => wide >= point);
  #toPoints = (unit) => unit - firstIndex(this.#units, (wide) => wide >= unit);

  readSpan = (span) => span.map(this.#toUnits);

  read({ entities, relations }) {
    return {
      entities: entities.map((e) => ({ ...e, fragments: e.fragments.map(this.readSpan) })),
      relations: relations.map(makeLink),
      rejected: [],
    };
  }

  write({ entities, relations }) {
    const writeSpan = (span) => span.map(this.#toPoints);
    return {
      entities: entities.map((e) => ({ ...e, fragments: e.fragments.map(writeSpan) })),
      relations: relations.map(({ id, ...link }) => link),
    };
  }
}
