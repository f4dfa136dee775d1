// What a selection snaps to: words, or single characters.

import { firstIndex } from "./spans.js";

/** @import { Span } from "./spans.js" */

// Letters and digits part, so that a dose written against its drug can be picked out.
const WORD = new RegExp(
  [
    /[\p{sc=Han}\p{sc=Hiragana}]\p{M}*/u,
    /(?:(?!\p{sc=Han}|\p{sc=Hiragana})\p{L}[\p{M}\u00ad\u200c\u200d]*)+/u,
    /\p{N}+(?:[.,]\p{N}+)?\p{M}*/u,
    /\p{RI}{2}|\S(?:[\p{M}\p{Emoji_Modifier}]|\u200d\S)*/u,
  ]
    .map((part) => part.source)
    .join("|"),
  "gu",
);
const segmenter = new Intl.Segmenter();

/**
 * The spans of what a reader takes for one character each, such as a letter and its accent.
 * @param {string} text
 * @param {Span} span
 * @returns {Span[]}
 */
export function graphemes(text, [start, end]) {
  const found = segmenter.segment(text.slice(start, end));
  return Array.from(found, ({ index, segment }) => [start + index, start + index + segment.length]);
}

export class Words {
  byCharacter = false;
  #text;
  /** @type {Span[] | undefined} */
  #found;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  /** @returns {Span[]} */
  get #words() {
    this.#found ??= Array.from(this.#text.matchAll(WORD), (m) => [m.index, m.index + m[0].length]);
    return this.#found;
  }

  /** @param {Span | undefined} word */
  #parts(word) {
    if (!word) return [];
    return this.byCharacter ? graphemes(this.#text, word) : [word];
  }

  /**
   * The first word that ends after the offset.
   * @param {number} offset
   */
  after(offset) {
    const ends = (/** @type {Span} */ span) => span[1] > offset;
    return this.#parts(this.#words[firstIndex(this.#words, ends)]).find(ends);
  }

  /**
   * The last word that starts before the offset.
   * @param {number} offset
   */
  before(offset) {
    const word = this.#words[firstIndex(this.#words, (span) => span[0] >= offset) - 1];
    return this.#parts(word).findLast((span) => span[0] < offset);
  }

  /**
   * The whole words that the span touches, or null if it holds only white space.
   * @param {Span} span
   * @returns {Span | null}
   */
  snap([start, end]) {
    const [first, last] = [this.after(start), this.before(end)];
    return first && last && first[0] < last[1] ? [first[0], last[1]] : null;
  }

  /**
   * The span with its start (edge 0) or end (1) moved by a word, or null if none is left.
   * @param {Span} span
   * @param {number} edge
   * @param {number} step
   */
  moveEdge([start, end], edge, step) {
    const within = edge === 1 ? step < 0 : step > 0;
    const next = (/** @type {number} */ at) => (step > 0 ? this.after(at) : this.before(at));
    let word = next(edge === 1 ? end : start);
    // Going inwards, the first word is the one that is given up.
    if (word && within) word = next(word[1 - edge]);
    if (!word) return null;
    /** @type {Span} */
    const moved = edge === 1 ? [start, word[1]] : [word[0], end];
    return moved[0] < moved[1] ? moved : null;
  }
}
