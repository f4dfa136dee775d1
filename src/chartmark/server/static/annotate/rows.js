// The note's text as rows, and where each character lies in them.
//
// Lines are wrapped here and not by the browser, so that each can have its own room above it for
// labels and links, and so that no edit ever moves a word to another line.

import { h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { firstIndex, merge } from "./spans.js";
import { graphemes } from "./words.js";

/** @import { Span } from "./spans.js" */

/**
 * @typedef {object} Row
 * @property {number} start
 * @property {number} end
 * @property {number} inkEnd The end without the line break.
 * @property {HTMLElement} element
 * @property {boolean} task
 * @property {boolean} blank
 * @property {number} index
 * @property {number} y The top of its text, which the view sets.
 * @property {number} room The space above its text, which the view sets.
 * @property {{span: Span, x: Span}[]} [characters]
 */

/** @typedef {{row: Row, x: Span}} Piece */

const FAMILY = getComputedStyle(document.body).fontFamily;
export const LINE_HEIGHT = 24;
const TAB_SIZE = 32;
/** @param {number} size @param {number} spacing */
const typeOf = (size, spacing) => ({ size, spacing, plain: ruler(`${size}px`) });
const TYPE = { task: typeOf(18, 4), context: typeOf(15, 0) };
const LINE = /([^\n\r\v\f\x85\u2028\u2029]*)(\r\n|.|$)/gs;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/u;

/**
 * A function that gives the width of a text, remembering its answers.
 * @param {string} font
 * @returns {(text: string) => number}
 */
export function ruler(font) {
  const context = must(document.createElement("canvas").getContext("2d"));
  context.font = `${font} ${FAMILY}`;
  /** @type {Map<string, number>} */
  const known = new Map();
  return (text) =>
    known.get(text) ?? must(known.set(text, context.measureText(text).width).get(text));
}

/**
 * Where a line's rows start. They avoid breaking inside the `whole` spans.
 * @param {string} text
 * @param {Span} span
 * @param {{width: number, widthOf: (text: string) => number, whole: Span[]}} line
 */
function wrap(text, [start, end], { width, widthOf, whole }) {
  const starts = [start];
  let [used, sinceBreak, lastBreak] = [0, 0, start];
  /** @param {number} at @param {number} needed */
  const place = (at, needed) => {
    const around = whole[firstIndex(whole, (span) => span[1] > at)];
    if (!around || around[0] >= at || sinceBreak > width / 3) [lastBreak, sinceBreak] = [at, 0];
    if (used + needed > width && lastBreak > must(starts.at(-1))) {
      starts.push(lastBreak);
      used = sinceBreak;
    }
    used += needed;
    sinceBreak += needed;
  };
  for (const { 0: word, index } of text.slice(start, end).matchAll(/[^ \t]+ ?|[ \t]/g)) {
    const at = start + index;
    if (widthOf(word) <= width / 2) place(at, widthOf(word));
    else
      for (const span of graphemes(text, [at, at + word.length]))
        place(span[0], widthOf(text.slice(...span)));
  }
  return starts;
}

/**
 * @param {string} text
 * @param {Span} span
 * @param {keyof typeof TYPE} kind
 * @param {number} width
 * @param {Span[]} whole
 */
function section(text, [from, to], kind, width, whole) {
  const { spacing, plain } = TYPE[kind];
  /** @param {string} word */
  const widthOf = (word) =>
    word === "\t" ? TAB_SIZE : plain(word) + spacing * (word.split(/[ \xa0]/).length - 1);
  /** @type {Row[]} */
  const rows = [];
  for (const { 0: all, 1: line, index } of text.slice(from, to).matchAll(LINE)) {
    if (!all) break;
    const start = from + index;
    const starts = wrap(text, [start, start + line.length], { width, widthOf, whole });
    const dir = RIGHT_TO_LEFT.test(line) ? "rtl" : "ltr";
    starts.forEach((at, place) => {
      const end = starts[place + 1] ?? start + all.length;
      const words = text.slice(at, end);
      const element = h("div", { class: kind, dir }, words);
      const inkEnd = Math.min(end, start + line.length);
      rows.push({
        start: at,
        end,
        inkEnd,
        element,
        task: kind === "task",
        blank: !words.trim(),
        index: 0,
        y: 0,
        room: 0,
      });
    });
  }
  return rows;
}

export class Rows {
  #text;
  #container;
  /** @type {Map<string, Piece[]>} */
  #pieces = new Map();
  #range = new Range();

  /**
   * The task's `range` gets rows of its own.
   * @param {HTMLElement} container
   * @param {string} text
   * @param {Span} range
   * @param {Span[]} spans
   */
  constructor(container, text, range, spans) {
    this.#text = text;
    this.#container = container;
    this.width = container.clientWidth;
    for (const [kind, { size, spacing }] of Object.entries(TYPE)) {
      container.style.setProperty(`--${kind}-size`, `${size}px`);
      container.style.setProperty(`--${kind}-spacing`, `${spacing}px`);
    }
    container.style.lineHeight = `${LINE_HEIGHT}px`;
    container.style.tabSize = `${TAB_SIZE}px`;
    // What is left of the task's last line goes with it, or it would show as an empty row.
    const end =
      range[1] +
      (/[\n\r]/.test(text[range[1] - 1])
        ? 0
        : must(text.slice(range[1]).match(/^ *(\r?\n)?/))[0].length);
    /** @type {[Span, keyof typeof TYPE][]} */
    const parts = [
      [[0, range[0]], "context"],
      [[range[0], end], "task"],
      [[end, text.length], "context"],
    ];
    const whole = merge(spans);
    this.list = parts.flatMap(([span, kind]) => section(text, span, kind, this.width, whole));
    const elements = new DocumentFragment();
    this.list.forEach((row, index) => {
      row.index = index;
      elements.append(row.element);
    });
    container.replaceChildren(elements);
  }

  /** @param {number} offset */
  rowOf(offset) {
    return this.list[firstIndex(this.list, (row) => row.end > offset)] ?? this.list.at(-1);
  }

  /** @param {Row} row @param {number} start @param {number} end */
  #measure(row, start, end) {
    const words = must(row.element.firstChild);
    this.#range.setStart(words, start - row.start);
    this.#range.setEnd(words, end - row.start);
    const { left } = this.#container.getBoundingClientRect();
    /** @type {Span[]} */
    const boxes = Array.from(this.#range.getClientRects(), (box) => [
      box.left - left,
      box.right - left,
    ]);
    return merge(boxes, 1);
  }

  /**
   * The pieces of rows that a span covers: more than one if it wraps or changes direction.
   * @param {Span} span
   */
  pieces(span) {
    const key = `${span}`;
    const known = this.#pieces.get(key);
    if (known) return known;
    const first = this.rowOf(span[0]);
    /** @type {Piece[]} */
    const pieces = [];
    for (let row = first; row?.start < span[1]; row = this.list[row.index + 1]) {
      const [start, end] = [Math.max(span[0], row.start), Math.min(span[1], row.inkEnd)];
      if (start < end) pieces.push(...this.#measure(row, start, end).map((x) => ({ row, x })));
    }
    if (!pieces.length) pieces.push({ row: first, x: [0, 4] });
    this.#pieces.set(key, pieces);
    return pieces;
  }

  /**
   * The span of the row's visible character that is nearest to x.
   * @param {Row} row
   * @param {number} x
   * @returns {Span}
   */
  characterAt(row, x) {
    row.characters ??= graphemes(this.#text, [row.start, row.inkEnd])
      .filter((span) => this.#text.slice(...span).trim())
      .map((span) => ({ span, x: this.#measure(row, ...span)[0] ?? [0, 0] }));
    /** @param {{x: Span}} character */
    const distance = (character) => Math.max(character.x[0] - x, x - character.x[1]);
    const nearest = row.characters.toSorted((a, b) => distance(a) - distance(b))[0];
    return nearest?.span ?? [row.start, row.start];
  }
}
