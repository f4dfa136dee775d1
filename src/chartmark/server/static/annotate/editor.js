// One task being edited: its markup with undo and redo, and what is selected.

import { extent, find, findEntity } from "./markup.js";
import { Offsets } from "./offsets.js";
import { contains, overlap, size } from "./spans.js";
import { Words } from "./words.js";

/** @import { Entity, Link, Markup, Sheet } from "./markup.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Span } from "./spans.js" */

/**
 * Words have a `span`, and an entity or a link has an `id`.
 * @typedef {{span?: Span, backward?: boolean, id?: string, clicked?: boolean}} Focus
 */

/**
 * `linking` while a link's ends are chosen, or `partOf` while a part of that entity is.
 * @typedef {{linking?: {from: string | null, page: number}, partOf?: string}} Mode
 */

/** @typedef {{markup: Markup, focus: Focus | null}} Step */

/** Fires `edit` when the markup changes, `move` when only the selection does, and `reshape`
 * when the selected entity is new or has another label or other edges. */
export class Editor extends EventTarget {
  /** @type {Focus | null} */
  focus = null;
  /** @type {Mode | null} */
  mode = null;
  /**
   * The link that was there when its ends were last linked again.
   * @type {Link | undefined}
   */
  lastLinked;
  #asked;
  /** @type {Step[]} */
  #past = [];
  /** @type {Step[]} */
  #future = [];

  /** @param {Sheet} sheet @param {Rules} rules */
  constructor(sheet, rules) {
    super();
    this.sheet = sheet;
    this.rules = rules;
    this.offsets = new Offsets(sheet.text);
    this.words = new Words(sheet.text);
    this.range = this.offsets.readSpan([sheet.start, sheet.end]);
    this.markup = this.offsets.read(sheet);
    this.#asked = sheet.pair;
  }

  get span() {
    return this.focus?.span;
  }

  get #item() {
    return find(this.markup, this.focus?.id);
  }

  get entity() {
    return this.#item?.fragments ? this.#item : undefined;
  }

  get link() {
    return this.#item?.fragments ? undefined : this.#item;
  }

  /** The selected entity, or else the smallest one around the selected words. */
  get target() {
    return this.span ? this.entityAround(this.span) : this.entity;
  }

  /** Where in the text the selection is. */
  get place() {
    const entity = this.link ? findEntity(this.markup, this.link.head) : this.entity;
    return entity ? extent(entity) : this.span;
  }

  /**
   * The two entities that a pair task asks about, while both are there.
   * @returns {[Entity, Entity] | undefined}
   */
  get pair() {
    const [a, b] = this.#asked?.map((id) => findEntity(this.markup, id)) ?? [];
    return a && b ? [a, b] : undefined;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** @param {Span} span */
  entityAround(span) {
    return this.markup.entities
      .filter((entity) => entity.fragments.some((fragment) => contains(fragment, span)))
      .sort((a, b) => size(extent(a)) - size(extent(b)))
      .at(0);
  }

  /** @param {Pick<Entity, "fragments">} entity */
  inTask = (entity) => overlap(extent(entity), this.range);

  /** @param {Pick<Entity, "fragments">} entity */
  quote(entity) {
    return entity.fragments.map((span) => this.sheet.text.slice(...span)).join(" … ");
  }

  /** @param {Focus | null} focus @param {Mode | null} mode */
  select(focus, mode = this.mode?.partOf && focus?.span ? this.mode : null) {
    this.focus = focus;
    this.mode = mode;
    this.dispatchEvent(new Event("move"));
  }

  /**
   * Make an edit, as one step to undo.
   * @param {Markup} markup
   * @param {Focus | null} focus
   */
  apply(markup, focus = this.focus) {
    this.#past.push({ markup: this.markup, focus: this.focus });
    this.#future = [];
    this.#show({ markup, focus });
  }

  /**
   * The same, for an edit that may give the entity new links.
   * @param {Markup} markup
   * @param {string} id
   */
  reshape(markup, id) {
    this.apply(markup, { id });
    this.dispatchEvent(new Event("reshape"));
  }

  /**
   * Change every step in the history, without making a new one.
   * @param {(markup: Markup) => Markup} change
   */
  amend(change) {
    for (const step of [...this.#past, ...this.#future]) step.markup = change(step.markup);
    const markup = change(this.markup);
    if (markup === this.markup) return;
    this.markup = markup;
    this.dispatchEvent(new Event("edit"));
  }

  undo = () => this.#travel(this.#past, this.#future);
  redo = () => this.#travel(this.#future, this.#past);

  /** @param {Step[]} from @param {Step[]} to */
  #travel(from, to) {
    const step = from.pop();
    if (!step) return;
    to.push({ markup: this.markup, focus: this.focus });
    this.#show(step);
  }

  /** @param {Step} step */
  #show({ markup, focus }) {
    Object.assign(this, { markup, focus, mode: null });
    this.dispatchEvent(new Event("edit"));
  }
}
