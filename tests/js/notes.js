// A schema and a note to edit, and markups in words.

import { Editor } from "#static/annotate/editor.js";
import { ends, makeLink } from "#static/annotate/markup.js";
import { Rules } from "#static/annotate/rules.js";

export const LABELS = {
  entities: [{ name: "Drug", head: true }, { name: "Dose" }, { name: "Sign", key: "1" }],
  relations: [
    { name: "dose", arguments: [["Dose", "Drug"]] },
    {
      name: "causes",
      arguments: [
        ["Drug", "Sign"],
        ["Sign", "Sign"],
      ],
    },
    { name: "treats", arguments: [["Drug", "Sign"]] },
    { name: "with", arguments: [["Drug", "Drug"]], symmetric: true },
  ],
  attributes: [
    { name: "negated", labels: ["Drug", "Sign"] },
    { name: "severity", labels: ["Sign"], values: ["mild", "severe"] },
  ],
};
export const rules = new Rules({ labels: LABELS, schema_revision: 1 });

export const TEXT = "Took aspirin 75 mg and warfarin, then a red itchy rash and fever.";
export const at = (words) => [TEXT.indexOf(words), TEXT.indexOf(words) + words.length];

/** Its words are its id. */
export const entity = (words, label, more) => ({
  id: words,
  label,
  fragments: [at(words)],
  attributes: {},
  proposed: {},
  suggested: false,
  ...more,
});
export const link = (head, label, tail, more) =>
  makeLink({ head, label, tail, suggested: false, ...more });
export const markupOf = (entities, relations = []) => ({ entities, relations, rejected: [] });

export function editorOf(entities = [], relations = [], more = {}) {
  return new Editor(
    { text: TEXT, start: 0, end: TEXT.length, entities, relations, ...more },
    rules,
  );
}

/** Sorted. A suggestion ends in a question mark. */
export function inWords(markup) {
  const words = ({ fragments }) => fragments.map((span) => TEXT.slice(...span)).join("+");
  const doubt = (item) => (item.suggested ? "?" : "");
  return [
    ...markup.entities.map((e) => `${words(e)} ${e.label}${doubt(e)}`).sort(),
    ...markup.relations
      .map((l) => ends(markup, l).map(words).join(` -${l.label}> `) + doubt(l))
      .sort(),
  ];
}
