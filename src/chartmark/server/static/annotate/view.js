// The note on the screen: spacing its rows, scrolling it, and drawing the part in sight.

import { byId } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { Drawing } from "./drawing.js";
import { headroom } from "./layout.js";
import { letters } from "./linking.js";
import { ends, find, findEntity, joins } from "./markup.js";
import { layOutChanges } from "./relayout.js";
import { LINE_HEIGHT, Rows } from "./rows.js";
import * as shapes from "./shapes.js";
import { firstIndex, overlap } from "./spans.js";

/** @import { Editor } from "./editor.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Entity, Item, Markup } from "./markup.js" */
/** @import { Row } from "./rows.js" */
/** @import { Point, Shape } from "./shapes.js" */
/** @import { Span } from "./spans.js" */

/** How far below the top of the window a passage starts, and the gap around it. */
const LANDING = 112;
const GAP = 26;

/** @param {Item} item */
const endIds = (item) => (item.fragments ? [] : [item.head, item.tail]);

export class View {
  /**
   * The id of what the mouse is over.
   * @type {string | null | undefined}
   */
  hovered = null;
  /**
   * While a link is dragged.
   * @type {{from: string, line: [Point, Point]} | null}
   */
  dragLine = null;
  /**
   * While a link's ends are chosen: the letter of each entity on offer.
   * @type {Map<string, string | undefined> | null}
   */
  letters = null;
  #scroller = byId("scroller");
  #drawing = new Drawing(byId("drawing", SVGSVGElement));
  /** @type {Editor | undefined} */
  #opened;
  /** @type {Rows | undefined} */
  #rows;
  /** @type {Layout} */
  #layout = { marks: new Map(), arcs: [], lanes: new Map() };
  /** @type {Markup | undefined} */
  #laidOut;
  #band = [0, 0];
  #top = 0;
  #height = 0;
  #readTo = 0;

  /** @param {Editor} editor */
  open(editor) {
    this.#opened = editor;
    this.hovered = this.dragLine = null;
    this.#readTo = 0;
    this.#wrap();
    this.#scrollTo(this.#band[0] - this.#landing);
    if (editor.pair)
      this.#revealRows(editor.pair.map((entity) => this.rows.rowOf(entity.fragments[0][0])));
  }

  get #editor() {
    return must(this.#opened);
  }

  get rows() {
    return must(this.#rows);
  }

  /** @param {string} id */
  #markOf = (id) => must(this.#layout.marks.get(id));

  get #landing() {
    return this.#editor.sheet.unit === "note" ? 12 : LANDING;
  }

  #wrap() {
    const { sheet, range, markup } = this.#editor;
    this.#height = this.#scroller.clientHeight;
    // A passage at the very start of its note lands where any other does.
    byId("rows").style.paddingTop = `${this.#landing}px`;
    this.#rows = new Rows(
      byId("rows"),
      sheet.text,
      range,
      markup.entities.flatMap((e) => e.fragments),
    );
    this.#space();
  }

  /** After the window changed size. */
  refit() {
    this.#height = this.#scroller.clientHeight;
    if (byId("rows").clientWidth === this.rows.width || !this.rows.list.length) return;
    const { start, y } = this.rowAt(this.#top + LANDING);
    const offset = y - this.#top;
    this.#wrap();
    this.#scrollTo(this.rows.rowOf(start).y - offset);
  }

  /** Give each row the room it needs. It never gives room back, so that deleting moves nothing. */
  #space() {
    const { markup, sheet, rules } = this.#editor;
    this.#layout = layOutChanges(markup, this.rows);
    this.#laidOut = markup;
    const spare = headroom({
      tags: 1,
      arcs: sheet.unit !== "note" && rules.relations.length ? 1 : 0,
    });
    let y = this.#landing;
    /** @type {Row | undefined} */
    let previous;
    this.#band = [y, y];
    for (const row of this.rows.list) {
      const [opens, closes] = [row.task && !previous?.task, !row.task && previous?.task];
      const lanes = this.#layout.lanes.get(row);
      const needed = Math.max(lanes ? headroom(lanes) : 0, row.task && !row.blank ? spare : 0);
      const room = Math.ceil(needed + (closes || (opens && previous) ? GAP : opens ? GAP / 2 : 0));
      if (room > row.room) row.element.style.paddingTop = `${room}px`;
      row.room = Math.max(room, row.room);
      if (opens) this.#band[0] = y + (previous ? GAP / 2 : 0);
      row.y = y + row.room;
      y = row.y + LINE_HEIGHT;
      if (row.task) this.#band[1] = y + GAP / 2 + 2;
      previous = row;
    }
    Object.assign(byId("band").style, {
      top: `${this.#band[0]}px`,
      height: `${this.#band[1] - this.#band[0]}px`,
    });
  }

  /** Lay out again if the markup changed, holding still the row that is being worked on. */
  update() {
    if (this.#laidOut === this.#editor.markup) return;
    this.#top = this.#scroller.scrollTop;
    const { place } = this.#editor;
    const worked = place && this.rows.rowOf(place[0]);
    const anchor = worked && this.#inSight(worked) ? worked : this.rowAt(this.#top + LANDING + GAP);
    const before = anchor?.y;
    this.#space();
    if (anchor && anchor.y !== before) this.#scrollTo(this.#top + anchor.y - before);
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.#scroller.scrollTop = top;
    this.#top = this.#scroller.scrollTop;
  }

  scrolled() {
    this.#top = this.#scroller.scrollTop;
  }

  /** @param {number} pages */
  scrollPages(pages) {
    this.#scrollTo(this.#top + pages * (this.#height - 90));
  }

  /** Scroll as little as will show the selection. */
  reveal() {
    const { place, span, focus, link } = this.#editor;
    if (!place) return;
    const offset = span && !focus?.backward ? span[1] - 1 : place[0];
    const other = link ? [this.#markOf(link.tail).boxes[0].row] : [];
    const rows = [this.rows.rowOf(offset), ...other];
    if (!link || !rows.some(this.#inSight)) this.#revealRows(rows);
  }

  /** @param {Row[]} rows */
  #revealRows(rows) {
    for (const row of rows) {
      const top = Math.min(this.#top, row.y - row.room - 8);
      const wanted = Math.max(top, row.y + LINE_HEIGHT + 16 - this.#height);
      if (wanted !== this.#top) this.#scrollTo(wanted);
    }
  }

  /** Whether the end of the task has been on the screen. */
  get readToEnd() {
    return this.#readTo >= (this.rows.list.findLast((row) => row.task && !row.blank)?.end ?? 0);
  }

  /**
   * The row whose text, or the room above it, is at this height on the paper.
   * @param {number} y
   */
  rowAt(y) {
    const { list } = this.rows;
    return list[firstIndex(list, (row) => row.y + LINE_HEIGHT + 5 > y)] ?? list.at(-1);
  }

  /** @param {Row} row */
  #inSight = (row) => row.y >= this.#top + 8 && row.y + LINE_HEIGHT <= this.#top + this.#height;
  /** @param {Entity} entity */
  onScreen = (entity) => this.#inSight(this.#markOf(entity.id).boxes[0].row);

  paint() {
    const editor = this.#editor;
    const { marks, arcs, lanes } = this.#layout;
    const { rules, mode, entity, span } = editor;
    /** @type {Span} */
    const window = [this.#top - this.#height / 2, this.#top + this.#height * 1.5];
    /** @param {Row} a @param {Row} b */
    const near = (a, b) =>
      overlap(window, [Math.min(a.y - a.room, b.y - b.room), Math.max(a.y, b.y) + LINE_HEIGHT]);
    const list = [];
    for (const mark of marks.values()) {
      if (!near(mark.boxes[0].row, must(mark.boxes.at(-1)).row)) continue;
      list.push(...shapes.entityShapes(mark, rules.colour(mark.entity.label)));
    }
    for (const arc of arcs.filter(({ ports }) => near(ports[0].box.row, ports[1].box.row))) {
      list.push(...shapes.linkShapes(arc, lanes, rules.isSymmetric(arc.link.label)));
    }
    if (span) list.push(...shapes.selectionShapes(this.rows.pieces(span)));
    if (entity && !mode) list.push(...shapes.gripShapes(this.#markOf(entity.id)));
    if (this.dragLine) list.push(shapes.dragLineShape(...this.dragLine.line));
    this.letters = mode?.linking ? letters(editor, this.onScreen) : null;
    for (const [id, letter] of this.letters ?? [])
      if (letter) list.push(shapes.letterShape(this.#markOf(id), letter, lanes));
    this.#drawing.show(list, this.#classes());
    const lowest =
      this.rows.list[
        firstIndex(this.rows.list, (row) => row.y + LINE_HEIGHT > this.#top + this.#height) - 1
      ];
    this.#readTo = Math.max(this.#readTo, lowest?.end ?? 0);
  }

  /** @returns {(shape: Shape) => string} */
  #classes() {
    const editor = this.#editor;
    const { markup, focus, mode, pair, rules } = editor;
    const lit = new Set(pair?.map((entity) => entity.id));
    for (const item of [find(markup, this.hovered), editor.link])
      for (const id of item ? [item.id, ...endIds(item)] : []) lit.add(id);
    const from = findEntity(markup, this.dragLine?.from);
    /** @param {string} id */
    const active = (id) => id === this.hovered || id === focus?.id;
    /** @param {Item} item */
    const dimmed = (item) => {
      if (item.id === focus?.id || item === from) return false;
      if (from) return !item.fragments || !rules.canLink(from, item);
      if (this.letters) return !this.letters.has(item.id);
      return (
        pair &&
        !focus &&
        !(item.fragments ? pair.includes(item) : joins(item, pair[0].id, pair[1].id))
      );
    };
    return ({ item }) => {
      if (!item) return "";
      const entities = item.fragments ? [item] : ends(markup, item);
      return [
        item.suggested && "suggested",
        (item.id === focus?.id || item.id === mode?.partOf) && "focus",
        (lit.has(item.id) || endIds(item).some(active)) && "lit",
        dimmed(item) ? "dim" : !this.letters && !entities.some(editor.inTask) && "away",
      ]
        .filter(Boolean)
        .join(" ");
    };
  }
}
