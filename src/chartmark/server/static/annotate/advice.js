// Asking the model for the links of an entity that was just marked.

import { api } from "../shared/api.js";
import { entityKey, extent, find, makeLink, suggestLinks } from "./markup.js";
import { afterPaint } from "./timing.js";

const NEAREST = 60;

export class Advice {
  #editor;
  #shownAt = new WeakMap();
  paused = false;

  constructor(editor) {
    this.#editor = editor;
    if (editor.sheet.split !== "test" && editor.rules.relations.length) {
      editor.addEventListener("reshape", ({ detail }) => afterPaint(() => this.#ask(detail)));
    }
  }

  /** Take back the suggestions that were not on the screen at this time. */
  dropUnseen(time) {
    const seen = (link) => !(this.#shownAt.get(link) > time);
    this.#editor.amend((markup) =>
      markup.relations.every(seen)
        ? markup
        : { ...markup, relations: markup.relations.filter(seen) },
    );
  }

  async #ask(entity) {
    const editor = this.#editor;
    const asked = editor.markup;
    const gap = (other) => Math.abs(extent(other)[0] - extent(entity)[0]);
    const entities = asked.entities.toSorted((a, b) => gap(a) - gap(b)).slice(0, NEAREST);
    if (this.paused || !entities.some((other) => editor.rules.canLink(entity, other))) return;
    const body = {
      entities: editor.wire.write({ entities, relations: [] }).entities,
      focus: entity.id,
    };
    // Suggestions are a convenience, and saving reports a server that is down.
    const found = await api("POST", `/tasks/${editor.sheet.task}/links`, body).catch(() => []);
    if (this.paused) return;
    const links = found.map(makeLink);
    const unchanged = (markup, id) =>
      find(markup, id) && entityKey(find(markup, id)) === entityKey(find(asked, id));
    for (const link of links) this.#shownAt.set(link, Infinity);
    editor.amend((markup) =>
      suggestLinks(
        markup,
        links.filter((l) => unchanged(markup, l.head) && unchanged(markup, l.tail)),
      ),
    );
    afterPaint(() => links.forEach((link) => this.#shownAt.set(link, performance.now())));
  }
}
