// Entities and links in words.

import { ends, traits } from "./markup.js";

export function brief(text, most = 40) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > most
    ? `${characters.slice(0, most - 1).join("")}…`
    : characters.join("");
}

// Isolated, so that right-to-left words cannot turn the arrow between them round.
export const quoted = (editor, entity) => `“\u2068${brief(editor.quote(entity))}\u2069”`;
export const arrow = (editor, link) => (editor.rules.isSymmetric(link.label) ? "↔" : "→");

export function endsOf(editor, link, markup = editor.markup) {
  return ends(markup, link)
    .map((end) => quoted(editor, end))
    .join(` ${arrow(editor, link)} `);
}

export function describe(editor, item, markup = editor.markup) {
  const what = item.head
    ? endsOf(editor, item, markup)
    : [quoted(editor, item), ...traits(item)].join(", ");
  return `${item.label}: ${what}${item.suggested ? " (suggested)" : ""}`;
}
