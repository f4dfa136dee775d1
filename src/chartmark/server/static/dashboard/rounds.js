// The work round by round, and how the model scored after each.

import { swatch } from "../shared/counts.js";
import { h } from "../shared/dom.js";
import { completeSchema } from "../shared/labels.js";
import { count, duration, number, percent, when } from "../shared/words.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { EntityLabel, SchemaRecord } from "../shared/labels.js" */

/** @typedef {Reply<"GET /rounds">["rows"][number]} RoundRow */

/** A score on fewer entities than this can move by several points through chance. */
const STEADY = 200;
/** @type {Partial<Record<RoundRow["kinds"][number], string>>} */
const TAGS = { imported: "imported", earlier: "before rounds were kept" };

/** @param {Child[]} content */
const figure = (...content) => h("td", { class: "figure" }, content);
/** @param {string} text */
const aside = (text) => h("div", { class: "muted" }, text);
const none = () => figure(h("span", { class: "muted" }, "–"));

/** @param {Reply<"GET /rounds">} reply @param {SchemaRecord} record */
export function rounds(
  { rows, minutes, validation_words: confirmed, next_to_validate: next },
  record,
) {
  if (!rows.length)
    return [
      h(
        "p",
        { class: "muted" },
        "Once you confirm something, each stretch of work gets a row here.",
      ),
    ];
  const { entities } = completeSchema(record);
  const linked = rows.some((row) => row.validation?.relation_f1 != null);
  const titles = [
    "Corrections",
    "Your time",
    "Training",
    "Score: entities",
    linked && "Score: relations",
  ];
  const head = h(
    "tr",
    {},
    h("th", {}, "Round"),
    h("th", { class: "figure" }, "Words"),
    h("th", { class: "found" }, "Entities"),
    titles.map((title) => title && h("th", { class: "figure" }, title)),
  );
  const body = rows.toReversed().map((row) => line(row, entities, linked));
  const table = h("table", { class: "small" }, h("thead", {}, head), h("tbody", {}, body));
  return [
    standing(rows.findLast((row) => row.validation)?.validation, confirmed, next),
    h(
      "div",
      { class: "sideways", tabindex: 0, role: "group", "aria-label": "Table of rounds" },
      table,
    ),
    h(
      "p",
      { class: "muted small" },
      `A round ends after ${minutes} minutes of work, or a pause as long. `,
      "The score is F1: 100% means nothing missed and nothing wrong. Rounds scored on different notes cannot be compared.",
    ),
  ];
}

/**
 * @param {RoundRow["validation"] | undefined} score
 * @param {number} confirmed
 * @param {string | null} next
 */
function standing(score, confirmed, next) {
  /** @param {string} text */
  const more = (text) =>
    next != null && [
      " ",
      h("a", { href: `/annotate?note=${encodeURIComponent(next)}` }, text),
      ".",
    ];
  if (!score) {
    const lacking =
      next == null
        ? "this project has no validation notes to score the model on."
        : "no validation note is confirmed.";
    const why = confirmed
      ? "it appears once the model is trained, if the confirmed validation notes have entities in them."
      : lacking;
    return h(
      "p",
      { class: "small" },
      h("strong", {}, "There is no score yet: "),
      why,
      more("Annotate a validation note"),
    );
  }
  return h(
    "p",
    { class: "small" },
    h("strong", {}, `The latest score is ${percent(score.entity_f1)}`),
    ` for entities, on ${count(score.notes, "validation note")} that the model never learns from.`,
    score.entities < STEADY && [
      ` With only ${count(score.entities, "entity", "entities")} in them, it is rough.`,
      more("Annotate another"),
    ],
  );
}

/** @param {RoundRow} row @param {EntityLabel[]} labels @param {boolean} linked */
function line(row, labels, linked) {
  const { corrections: edits, validation: score } = row;
  /** @param {RoundRow["kinds"][number]} kind */
  const tag = (kind) =>
    TAGS[kind] && [
      " ",
      h("span", { class: "tag" }, row.kinds.length > 1 ? `partly ${TAGS[kind]}` : TAGS[kind]),
    ];
  const found = labels.filter(({ name }) => row.entities[name]);
  /** @param {EntityLabel} label */
  const entry = ({ name, colour }) =>
    h("li", {}, swatch(colour), `${name} ${number(row.entities[name])}`);
  return h(
    "tr",
    {},
    h(
      "th",
      { scope: "row" },
      row.first === row.last ? `${row.first}` : `${row.first}–${row.last}`,
      row.kinds.map(tag),
      aside(when(row.began)),
    ),
    figure(number(row.words)),
    h(
      "td",
      { class: "found" },
      found.length ? h("ul", {}, found.map(entry)) : h("span", { class: "muted" }, "none"),
    ),
    edits
      ? figure(
          number(edits.added + edits.deleted + edits.changed),
          aside(
            Object.entries(edits)
              .map(([kind, n]) => `${number(n)} ${kind}`)
              .join(", "),
          ),
        )
      : none(),
    row.expert_seconds ? figure(duration(row.expert_seconds)) : none(),
    row.training_seconds ? figure(duration(row.training_seconds)) : none(),
    score
      ? figure(h("strong", {}, percent(score.entity_f1)), aside(`on ${count(score.notes, "note")}`))
      : none(),
    linked &&
      (score?.relation_f1 != null ? figure(h("strong", {}, percent(score.relation_f1))) : none()),
  );
}
