// What a selection snaps to: words, or single characters.

import { firstIndex } from "./spans.js";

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

/** The spans of what a reader takes for one character each, such as a letter and its accent. */
export function graphemes(text, [start, end]) {
  const found = segmenter.segment(text.slice(start, end));
  return Array.from(found, ({ index, segment }) => [start + index, start + index + segment.length]);
}

export class Words {
  byCharacter = false;
  #text;
  #found;

  constructor(text) {
    this.#text = text;
  }

  get #words() {
    this.#found ??= Array.from(this.#text.matchAll(WORD), (m) => [m.index, m.index + m[0].length]);
    return this.#found;
  }

  #parts(word) {
    if (!word) return [];
    return this.byCharacter ? graphemes(this.#text, word) : [word];
  }

  /** The first word that ends after the offset. */
  after(offset) {
    const ends = (span) => span[1] > offset;
    return this.#parts(this.#words[firstIndex(this.#words, ends)]).find(ends);
  }

  /** The last word that starts before the offset. */
  before(offset) {
    const word = this.#words[firstIndex(this.#words, (span) => span[0] >= offset) - 1];
    return this.#parts(word).findLast((span) => span[0] < offset);
  }

  /** The whole words that the span touches, or null if it holds only white space. */
  snap([start, end]) {
    const [first, last] = [this.after(start), this.before(end)];
    return first && last && first[0] < last[1] ? [first[0], last[1]] : null;
  }

  /** The span with its start (edge 0) or end (1) moved by a word, or null if none is left. */
  moveEdge([start, end], edge, step) {
    if (edge === 1) end = (step > 0 ? this.after(end) : this.before(this.before(end)?.[0]))?.[1];
    else start = (step < 0 ? this.before(start) : this.after(this.after(start)?.[1]))?.[0];
    return start < end ? [start, end] : null;
  }
}
