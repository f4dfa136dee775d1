// Entities and links in words.

import { ends, traits } from "./markup.js";

/** @import { Editor } from "./editor.js" */
/** @import { Entity, Item, LinkChoice, Markup } from "./markup.js" */

/** @param {string} text @param {number} most */
export function brief(text, most = 40) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > most
    ? `${characters.slice(0, most - 1).join("")}…`
    : characters.join("");
}

// Isolated, so that right-to-left words cannot turn the arrow between them round.
/** @param {Editor} editor @param {Pick<Entity, "fragments">} entity */
export const quoted = (editor, entity) => `“\u2068${brief(editor.quote(entity))}\u2069”`;
/** @param {Editor} editor @param {LinkChoice} link */
export const arrow = (editor, link) => (editor.rules.isSymmetric(link.label) ? "↔" : "→");

/** @param {Editor} editor @param {LinkChoice} link @param {Markup} markup */
export function endsOf(editor, link, markup = editor.markup) {
  return ends(markup, link)
    .map((end) => quoted(editor, end))
    .join(` ${arrow(editor, link)} `);
}

/** @param {Editor} editor @param {Item} item @param {Markup} markup */
export function describe(editor, item, markup = editor.markup) {
  const what = item.fragments
    ? [quoted(editor, item), ...traits(item)].join(", ")
    : endsOf(editor, item, markup);
  return `${item.label}: ${what}${item.suggested ? " (suggested)" : ""}`;
}
