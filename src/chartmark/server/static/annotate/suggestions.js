// Asking the model for the links and attributes of an entity that was just marked.

import { api } from "../shared/api.js";
import { entityKey, extent, find, makeLink, propose, suggestLinks } from "./markup.js";
import { afterPaint } from "./timing.js";

const NEAREST = 60;

export class Suggestions {
  #editor;
  #shownAt = new WeakMap();
  /** The ids, with their labels, of entities that have had their attributes suggested. */
  #assessed;
  #paused;

  /** While `paused` says so, nothing is suggested. */
  constructor(editor, paused) {
    this.#paused = paused;
    this.#editor = editor;
    this.#assessed = new Set(editor.markup.entities.map(({ id, label }) => `${id} ${label}`));
    if (!editor.sheet.blind) {
      editor.addEventListener("reshape", ({ detail }) => afterPaint(() => this.#ask(detail)));
    }
  }

  /** Take back the suggestions that were not on the screen at this time. */
  dropUnseen(time) {
    const seen = (item) => !(this.#shownAt.get(item) > time);
    this.#editor.amend((markup) =>
      markup.entities
        .filter((entity) => !seen(entity.proposed))
        .reduce(
          (rest, entity) => propose(rest, entity, {}),
          markup.relations.every(seen)
            ? markup
            : { ...markup, relations: markup.relations.filter(seen) },
        ),
    );
  }

  #ask(entity) {
    const editor = this.#editor;
    const asked = editor.markup;
    const gap = (other) => Math.abs(extent(other)[0] - extent(entity)[0]);
    const entities = asked.entities.toSorted((a, b) => gap(a) - gap(b)).slice(0, NEAREST);
    if (this.#paused()) return;
    const body = {
      entities: editor.offsets.write({ entities, relations: [] }).entities,
      focus: entity.id,
    };
    const name = `${entity.id} ${entity.label}`;
    // Asking only once means that an attribute which the person cleared stays cleared.
    if (!this.#assessed.has(name) && editor.rules.attributeChoices(entity.label).length) {
      this.#assessed.add(name);
      this.#askAttributes(entity, body);
    }
    if (entities.some((other) => editor.rules.canLink(entity, other))) this.#askLinks(asked, body);
  }

  async #askAttributes({ id, label, attributes }, body) {
    const editor = this.#editor;
    const path = `/tasks/${editor.sheet.task}/attributes`;
    const found = await api("POST", path, body).catch(() => ({}));
    const fresh = Object.entries(found).filter(([name]) => !Object.hasOwn(attributes, name));
    if (this.#paused() || !fresh.length) return;
    const proposed = Object.fromEntries(fresh);
    this.#shownAt.set(proposed, Infinity);
    editor.amend((markup) => {
      const entity = find(markup, id);
      const untouched = entity?.label === label && entity.attributes === attributes;
      return untouched ? propose(markup, entity, proposed) : markup;
    });
    afterPaint(() => this.#shownAt.set(proposed, performance.now()));
  }

  async #askLinks(asked, body) {
    const editor = this.#editor;
    // Suggestions are a convenience, and saving reports a server that is down.
    const found = await api("POST", `/tasks/${editor.sheet.task}/links`, body).catch(() => []);
    if (this.#paused()) return;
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
