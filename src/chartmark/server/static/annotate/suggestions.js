// Asking the model for the links and attributes of an entity that was just marked.

import { api } from "../shared/api.js";
import { must } from "../shared/must.js";
import {
  entityKey,
  entityOf,
  extent,
  find,
  findEntity,
  makeLink,
  propose,
  suggestLinks,
} from "./markup.js";
import { afterPaint } from "./timing.js";

/** @import { Editor } from "./editor.js" */
/** @import { Entity, Markup } from "./markup.js" */

const NEAREST = 60;

export class Suggestions {
  #editor;
  /** @type {WeakMap<object, number>} */
  #shownAt = new WeakMap();
  /** The ids, with their labels, of entities that have had their attributes suggested. */
  #assessed;
  #paused;

  /**
   * While `paused` says so, nothing is suggested.
   * @param {Editor} editor
   * @param {() => boolean} paused
   */
  constructor(editor, paused) {
    this.#paused = paused;
    this.#editor = editor;
    this.#assessed = new Set(editor.markup.entities.map(({ id, label }) => `${id} ${label}`));
    if (!editor.sheet.blind) {
      editor.addEventListener("reshape", () => {
        const entity = must(editor.entity);
        afterPaint(() => this.#ask(entity));
      });
    }
  }

  /**
   * Take back the suggestions that were not on the screen at this time.
   * @param {number} time
   */
  dropUnseen(time) {
    /** @param {object} item */
    const seen = (item) => (this.#shownAt.get(item) ?? -Infinity) <= time;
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

  /** @param {Entity} entity */
  #ask(entity) {
    const editor = this.#editor;
    const asked = editor.markup;
    /** @param {Entity} other */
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

  /** @param {Entity} entity @param {Sent<"POST /tasks/{task}/links">} body */
  async #askAttributes({ id, label, attributes }, body) {
    const editor = this.#editor;
    const path = { task: editor.sheet.task };
    const found = await api("POST /tasks/{task}/attributes", { path, body }).catch(() => ({}));
    const fresh = Object.entries(found).filter(([name]) => !Object.hasOwn(attributes, name));
    if (this.#paused() || !fresh.length) return;
    const proposed = Object.fromEntries(fresh);
    this.#shownAt.set(proposed, Infinity);
    editor.amend((markup) => {
      const entity = findEntity(markup, id);
      const untouched = entity?.label === label && entity.attributes === attributes;
      return untouched ? propose(markup, entity, proposed) : markup;
    });
    afterPaint(() => this.#shownAt.set(proposed, performance.now()));
  }

  /** @param {Markup} asked @param {Sent<"POST /tasks/{task}/links">} body */
  async #askLinks(asked, body) {
    const editor = this.#editor;
    const path = { task: editor.sheet.task };
    // Suggestions are a convenience, and saving reports a server that is down.
    const found = await api("POST /tasks/{task}/links", { path, body }).catch(() => []);
    if (this.#paused()) return;
    const links = found.map(makeLink);
    /** @param {Markup} markup @param {string} id */
    const unchanged = (markup, id) =>
      find(markup, id) && entityKey(entityOf(markup, id)) === entityKey(entityOf(asked, id));
    for (const link of links) this.#shownAt.set(link, Infinity);
    editor.amend((markup) =>
      suggestLinks(
        markup,
        links.filter((l) => unchanged(markup, l.head) && unchanged(markup, l.tail)),
      ),
    );
    afterPaint(() => {
      for (const link of links) this.#shownAt.set(link, performance.now());
    });
  }
}
