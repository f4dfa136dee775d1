// One task being edited: its markup with undo and redo, and what is selected.

import { extent, find } from "./markup.js";
import { Offsets } from "./offsets.js";
import { contains, overlap, size } from "./spans.js";
import { Words } from "./words.js";

/** Fires `edit` when the markup changes, `move` when only the selection does, and `reshape`
 * with an entity that is new or has another label or other edges. */
export class Editor extends EventTarget {
  /** Null, `{span, backward}` for words, or `{id, clicked}` for an entity or a link. */
  focus = null;
  /** Null, `{linking}` while a link's ends are chosen, or `{partOf}` while a part is. */
  mode = null;
  #asked;
  #past = [];
  #future = [];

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
    return this.#item?.head ? this.#item : undefined;
  }

  /** The selected entity, or else the smallest one around the selected words. */
  get target() {
    return this.span ? this.entityAround(this.span) : this.entity;
  }

  /** Where in the text the selection is. */
  get place() {
    const entity = this.link ? find(this.markup, this.link.head) : this.entity;
    return entity ? extent(entity) : this.span;
  }

  /** The two entities that a pair task asks about, while both are there. */
  get pair() {
    const pair = this.#asked?.map((id) => find(this.markup, id));
    return pair?.every(Boolean) ? pair : undefined;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  entityAround(span) {
    return this.markup.entities
      .filter((entity) => entity.fragments.some((fragment) => contains(fragment, span)))
      .sort((a, b) => size(extent(a)) - size(extent(b)))[0];
  }

  inTask = (entity) => overlap(extent(entity), this.range);

  quote(entity) {
    return entity.fragments.map((span) => this.sheet.text.slice(...span)).join(" … ");
  }

  select(focus, mode = this.mode?.partOf && focus?.span ? this.mode : null) {
    this.focus = focus;
    this.mode = mode;
    this.dispatchEvent(new Event("move"));
  }

  /** Make an edit, as one step to undo. */
  apply(markup, focus = this.focus) {
    this.#past.push({ markup: this.markup, focus: this.focus });
    this.#future = [];
    this.#show({ markup, focus });
  }

  /** The same, for an edit that may give the entity new links. */
  reshape(markup, id) {
    this.apply(markup, { id });
    this.dispatchEvent(new CustomEvent("reshape", { detail: this.entity }));
  }

  /** Change every step in the history, without making a new one. */
  amend(change) {
    for (const step of [...this.#past, ...this.#future]) step.markup = change(step.markup);
    const markup = change(this.markup);
    if (markup === this.markup) return;
    this.markup = markup;
    this.dispatchEvent(new Event("edit"));
  }

  undo = () => this.#travel(this.#past, this.#future);
  redo = () => this.#travel(this.#future, this.#past);

  #travel(from, to) {
    if (!from.length) return;
    to.push({ markup: this.markup, focus: this.focus });
    this.#show(from.pop());
  }

  #show({ markup, focus }) {
    Object.assign(this, { markup, focus, mode: null });
    this.dispatchEvent(new Event("edit"));
  }
}
