// Choosing the two ends of a link by the letters shown on entities.

import { link } from "./edits.js";
import { find, inReadingOrder } from "./markup.js";
import { say } from "./messages.js";

// No i, l or o, which are hard to tell from each other and from digits.
const LETTERS = [..."abcdefghjkmnpqrstuvwxyz23456789"];

export function startLinking(editor) {
  const { entities } = editor.markup;
  const hasPartner = (a) => entities.some((b) => editor.rules.canLink(a, b));
  if (!entities.some(hasPartner)) return say("Mark two entities that can be linked first.");
  const from = editor.target && hasPartner(editor.target) ? editor.target.id : null;
  editor.select(from && { id: from }, { linking: true, from, page: 0 });
}

/** The ids of the entities that can be chosen now, each with its letter if it has one. */
export function letters(editor, onScreen) {
  const { markup, rules, mode } = editor;
  const from = find(markup, mode.from);
  const shown = inReadingOrder(markup.entities.filter(onScreen));
  const ordered = [...shown.filter(editor.inTask), ...shown.filter((e) => !editor.inTask(e))];
  const fits = (a) =>
    from ? rules.canLink(from, a) : markup.entities.some((b) => rules.canLink(a, b));
  // While there are letters for all, an entity keeps its letter from the first end to the second.
  const lettered = ordered.length > LETTERS.length ? ordered.filter(fits) : ordered;
  const pages = Math.ceil(lettered.length / LETTERS.length);
  const first = (mode.page % pages) * LETTERS.length;
  const all = lettered.map((entity, place) => [entity, LETTERS[place - first]]);
  return new Map(
    all.filter(([entity]) => fits(entity)).map(([entity, letter]) => [entity.id, letter]),
  );
}

export function chooseEnd(editor, id) {
  const { markup, mode } = editor;
  if (mode.from) link(editor, find(markup, mode.from), find(markup, id));
  else editor.select({ id }, { ...mode, from: id, page: 0 });
}

export function moreLetters(editor) {
  editor.select(editor.focus, { ...editor.mode, page: editor.mode.page + 1 });
}
