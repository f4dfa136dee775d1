// Choosing the two ends of a link by the letters shown on entities.

import { must } from "../shared/must.js";
import { link } from "./edits.js";
import { entityOf, findEntity, inReadingOrder } from "./markup.js";
import { say } from "./messages.js";

/** @import { Editor } from "./editor.js" */
/** @import { Entity } from "./markup.js" */

// No i, l or o, which are hard to tell from each other and from digits.
const LETTERS = [..."abcdefghjkmnpqrstuvwxyz23456789"];

/** @param {Editor} editor */
export function startLinking(editor) {
  const { entities } = editor.markup;
  /** @param {Entity} a */
  const hasPartner = (a) => entities.some((b) => editor.rules.canLink(a, b));
  if (!entities.some(hasPartner)) return say("Mark two entities that can be linked first.");
  const from = editor.target && hasPartner(editor.target) ? editor.target.id : null;
  editor.select(from ? { id: from } : null, { linking: { from, page: 0 } });
}

/**
 * The ids of the entities that can be chosen now, each with its letter if it has one.
 * @param {Editor} editor
 * @param {(entity: Entity) => boolean} onScreen
 * @returns {Map<string, string | undefined>}
 */
export function letters(editor, onScreen) {
  const { markup, rules } = editor;
  const linking = must(editor.mode?.linking);
  const from = findEntity(markup, linking.from);
  const shown = inReadingOrder(markup.entities.filter(onScreen));
  const ordered = [...shown.filter(editor.inTask), ...shown.filter((e) => !editor.inTask(e))];
  /** @param {Entity} a */
  const fits = (a) =>
    from ? rules.canLink(from, a) : markup.entities.some((b) => rules.canLink(a, b));
  // While there are letters for all, an entity keeps its letter from the first end to the second.
  const lettered = ordered.length > LETTERS.length ? ordered.filter(fits) : ordered;
  const pages = Math.ceil(lettered.length / LETTERS.length);
  const first = (linking.page % pages) * LETTERS.length;
  return new Map(
    lettered.flatMap((entity, place) =>
      fits(entity) ? [[entity.id, LETTERS[place - first]]] : [],
    ),
  );
}

/** @param {Editor} editor @param {string} id */
export function chooseEnd(editor, id) {
  const { from } = must(editor.mode?.linking);
  if (from) link(editor, entityOf(editor.markup, from), entityOf(editor.markup, id));
  else editor.select({ id }, { linking: { from: id, page: 0 } });
}

/** @param {Editor} editor */
export function moreLetters(editor) {
  const { from, page } = must(editor.mode?.linking);
  editor.select(editor.focus, { linking: { from, page: page + 1 } });
}
