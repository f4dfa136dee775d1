// Moving the selection by key.

import { must } from "../shared/must.js";
import { ends, extent, inReadingOrder } from "./markup.js";

/** @import { Editor } from "./editor.js" */
/** @import { Item, Link } from "./markup.js" */
/** @import { Rows } from "./rows.js" */

/** @param {Editor} editor @param {number} step */
export function toWord(editor, step) {
  const { words, place, range } = editor;
  const from = place ?? [range[1], range[0]];
  // From an entity, the first step goes into it, so that words inside it can be reached.
  const [back, forth] = editor.entity ? [from[1], from[0]] : from;
  const span = step > 0 ? words.after(forth) : words.before(back);
  if (span) editor.select({ span });
}

/** @param {Editor} editor @param {Rows} rows @param {number} step */
export function toRow(editor, rows, step) {
  if (!editor.place) return toWord(editor, 1);
  const [{ row, x }] = rows.pieces(editor.place);
  for (let next = rows.list[row.index + step]; next; next = rows.list[next.index + step]) {
    if (!next.blank)
      return editor.select({
        span: editor.words.snap(rows.characterAt(next, x[0] + 4)) ?? undefined,
      });
  }
}

/**
 * Grow or shrink the selected words at their moving end, or at their start.
 * @param {Editor} editor
 * @param {number} step
 * @param {boolean} atStart
 */
export function extend(editor, step, atStart) {
  const { span, backward } = editor.focus ?? {};
  if (!span) return toWord(editor, step);
  const edge = atStart || backward ? 0 : 1;
  const moved = editor.words.moveEdge(span, edge, step);
  const turned = !moved && !atStart && (edge ? step < 0 : step > 0);
  const result = turned ? editor.words.moveEdge(span, 1 - edge, step) : moved;
  if (result) editor.select({ span: result, backward: turned ? !backward : backward });
}

/**
 * Select the next of the items, going round at the end.
 * @template {Item} T
 * @param {Editor} editor
 * @param {T[]} items
 * @param {(item: T) => number} startOf
 * @param {number} step
 */
function cycle(editor, items, startOf, step) {
  if (!items.length) return;
  let index = items.findIndex((item) => item.id === editor.focus?.id);
  if (index >= 0) index += step;
  else {
    const ahead = items.findIndex((item) => startOf(item) >= (editor.place?.[0] ?? 0));
    index = Math.max(ahead, 0) + Math.min(step, 0);
  }
  editor.select({ id: must(items.at(index % items.length)).id });
}

/** @param {Editor} editor @param {number} step */
export function toEntity(editor, step) {
  const away = editor.place && !editor.inTask({ fragments: [editor.place] });
  const entities = editor.markup.entities.filter((entity) => away || editor.inTask(entity));
  cycle(editor, inReadingOrder(entities), (entity) => extent(entity)[0], step);
}

/**
 * The links of the task and of whatever is selected, in reading order.
 * @param {Editor} editor
 */
export function linksInPlay(editor) {
  const { markup, focus } = editor;
  return markup.relations
    .map((link) => ({ link, pair: ends(markup, link) }))
    .filter(
      ({ link, pair }) =>
        pair.some((e) => editor.inTask(e) || e.id === focus?.id) || link.id === focus?.id,
    )
    .map(({ link, pair }) => ({
      link,
      starts: pair.map((end) => extent(end)[0]).sort((a, b) => a - b),
    }))
    .sort((a, b) => a.starts[0] - b.starts[0] || a.starts[1] - b.starts[1])
    .map(({ link }) => link);
}

/** @param {Editor} editor @param {number} step */
export function toLink(editor, step) {
  /** @param {Link} link */
  const lastStart = (link) => Math.max(...ends(editor.markup, link).map((end) => extent(end)[0]));
  cycle(editor, linksInPlay(editor), lastStart, step);
}
