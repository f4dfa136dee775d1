// An assessment as tables.

import { h } from "../shared/dom.js";
import { notice } from "../shared/feedback.js";
import { cell, estimate, figures, row, TOO_FEW } from "../shared/figures.js";
import { keysOf } from "../shared/keys-of.js";
import { must } from "../shared/must.js";
import { count, listed, number, when } from "../shared/words.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * @typedef {Reply<"GET /scores">} Scored
 * @typedef {NonNullable<Scored["assessment"]>} Assessment
 * @typedef {Assessment["splits"][string]["scores"]} Scores
 * @typedef {Scores["entities"]["micro"]} Score
 * @typedef {Scored["splits"][string]} Counts
 */

const LAYERS = {
  entities: "All entities",
  attributes: "All attributes",
  relations: "All relations, end to end",
};
/** @type {Record<string, string>} */
const MODELS = {
  final: "The final model",
  live: "The live model",
  given: "The model that you gave",
};
const FEWEST_PATIENTS = 5;

/** @param {string} words */
const moreTest = (words) => h("a", { href: "/annotate?queue=test" }, words);

/**
 * What stands between these test notes and a first figure.
 * @param {Counts} test
 */
export function shortfall(test) {
  const needs = `A score needs annotated test notes of at least ${FEWEST_PATIENTS} patients, with 10 examples among them. `;
  if (test.notes < FEWEST_PATIENTS)
    return notice(
      "small",
      needs,
      `This project has only ${count(test.notes, "test note")}: import more notes.`,
    );
  if (test.complete === test.notes)
    return notice("small", needs, "Every test note is annotated: import more notes.");
  return notice(
    "small",
    needs,
    `You have finished ${count(test.complete, "test note")}. `,
    moreTest("Annotate more"),
    ".",
  );
}

/** @param {Scores} scores */
export const hasFigure = (scores) => keysOf(LAYERS).some((layer) => scores[layer].micro.interval);

/**
 * The annotated notes that do not count yet, and who could change that.
 * @param {Scored["waiting"]} waiting
 */
export function waitingNotice(waiting) {
  const groups = Map.groupBy(
    waiting,
    ({ needs, people }) => `${needs}${people.length ? ` (${people.join(" or ")})` : ""}`,
  );
  /** @param {[string, Scored["waiting"]]} group */
  const line = ([whom, notes]) =>
    h(
      "li",
      {},
      `${count(notes.length, "note waits", "notes wait")} for ${whom}: ${listed(notes.map(({ note }) => note))}`,
    );
  const review = h("a", { href: "/review" }, "Settle them, or stop waiting");
  return (
    waiting.length > 0 &&
    notice(
      "small",
      "Annotated, but not scored until a second person has been over them. ",
      review,
      ".",
      h("ul", {}, [...groups].map(line)),
    )
  );
}

/** @param {Counts | undefined} test @param {Scored["waiting"]} waiting */
export function noScores(test, waiting) {
  if (!test)
    return h(
      "p",
      { class: "muted" },
      "This project has no test notes, so there is nothing blind to score on.",
    );
  if (test.complete >= FEWEST_PATIENTS)
    return h("p", { class: "muted" }, "Test notes are confirmed, and can be scored.");
  if (test.confirmed_words) return shortfall(test);
  if (waiting.some(({ split }) => split === "test")) return false;
  const first = `No test note is confirmed yet, and a score needs at least ${FEWEST_PATIENTS}. The queue offers one now and then. `;
  return h("p", { class: "muted" }, first, moreTest("Annotate one now"), ".");
}

/**
 * With the name of a `group`, for the scores of that alone.
 * @param {Assessment} assessment
 * @param {string} split
 * @param {string} [group]
 */
export function scoredOn({ model, time, stale, lenient, splits, by }, split, group) {
  const { notes, patients, scores, weighted_back: weighted } = splits[split];
  const which = group
    ? `the ${count(must(scores.groups)[group].notes, `${split} note`)} whose ${by} is ${group}`
    : `${count(notes, `${split} note`)} of ${count(patients, "patient")}`;
  const on = weighted
    ? `${which}, reviewed for the rare-event sample only and weighted back`
    : which;
  return [
    h(
      "p",
      { class: "small" },
      `${MODELS[model]} on ${on}, ${when(time)}.`,
      lenient && " Any overlap counts as a match.",
      " In brackets: 95% intervals.",
    ),
    model === "given" &&
      notice(
        "small",
        "It was trained elsewhere. If it saw these notes there, the scores are too high.",
      ),
    stale &&
      notice("small", "The model or the held-out annotations have changed since. Score again."),
  ];
}

/**
 * An interval narrows with the square root of the notes. Without one, F1 is taken to be 80%.
 * @param {Score} score
 * @param {number} notes
 * @param {number} margin
 */
export function notesNeeded({ interval, support }, notes, margin) {
  if (!support) return null;
  const needed = interval
    ? notes * ((interval[1] - interval[0]) / 2 / margin) ** 2
    : ((notes / support) * 1.96 ** 2 * 0.16) / margin ** 2;
  return Number(Math.max(Math.ceil(needed), 5).toPrecision(2));
}

/**
 * With `needs`, a last column gives what that makes of each score.
 * With `all`, rare labels get rows too.
 * @param {Scores} scores
 * @param {object} options
 * @param {boolean} [options.brief]
 * @param {boolean} [options.all]
 * @param {false | {title: string, of: (score: Score) => Child}} [options.needs]
 */
export function scoreTable(scores, { brief = false, all = false, needs } = {}) {
  /** @type {("precision" | "recall" | "f1")[]} */
  const keys = brief ? ["f1"] : ["precision", "recall", "f1"];
  const titles = [
    "",
    "Examples",
    ...(brief ? ["F1"] : ["Precision (PPV)", "Recall (sensitivity)", "F1"]),
    ...(needs ? [needs.title] : []),
  ];
  /** @param {string} name @param {Score} s @param {boolean} [total] */
  const line = (name, s, total) =>
    row(
      name,
      [
        cell(number(s.support)),
        s.interval
          ? keys.map((key) =>
              cell(
                estimate(s[key], key === "f1" ? s.interval : (s[`${key}_interval`] ?? s.interval)),
              ),
            )
          : h("td", { class: "figure muted", colspan: keys.length }, TOO_FEW),
        needs && cell(needs.of(s)),
      ],
      total,
    );
  /** @param {keyof typeof LAYERS} layer */
  const body = (layer) => {
    const labels = Object.entries(scores[layer].labels);
    const shown = labels.filter(([, s]) => all || s.interval).map(([name, s]) => line(name, s));
    const rest = labels.filter(([, s]) => !all && !s.interval).map(([name]) => name);
    const said = brief
      ? `${count(rest.length, "label has", "labels have")} ${TOO_FEW}.`
      : `Too few to tell: ${listed(rest)}.`;
    const few =
      rest.length > 0 && h("tr", {}, h("td", { class: "muted", colspan: titles.length }, said));
    return (
      labels.length > 0 &&
      h("tbody", {}, line(LAYERS[layer], scores[layer].micro, true), shown, few)
    );
  };
  return figures(titles, keysOf(LAYERS).map(body));
}

/** @param {Scores} scores @param {boolean} all */
export function accuracyTables({ tables = {} }, all) {
  const keys = /** @type {const} */ (["sensitivity", "specificity", "ppv", "npv"]);
  /** @param {[string, (typeof tables)[string][string]]} entry */
  const line = ([column, found]) =>
    row(column, [
      cell(number(found.sensitivity.of)),
      keys.map((key) => cell(estimate(found[key].value, found[key].interval))),
    ]);
  return Object.entries({
    notes: "Does the note have it?",
    patients: "Does the patient have it?",
  }).map(([table, title]) => {
    const columns = Object.entries(tables[table] ?? {});
    const shown = columns.filter(([, found]) => all || keys.some((key) => found[key].interval));
    if (!shown.length)
      return (
        columns.length > 0 &&
        h("p", { class: "muted small" }, `${title} Too few to tell sensitivity and specificity.`)
      );
    return figures(
      [h("strong", {}, title), "Positive", "Sensitivity", "Specificity", "PPV", "NPV"],
      h("tbody", {}, shown.map(line)),
    );
  });
}

/**
 * The overall F1 of each group, side by side.
 * @param {NonNullable<Scores["groups"]>} groups
 * @param {string | null} column
 */
export function groupTable(groups, column) {
  const layers = keysOf(LAYERS).filter((layer) =>
    Object.values(groups).some((group) => group[layer].micro.support),
  );
  /** @param {[string, (typeof groups)[string]]} entry */
  const line = ([name, group]) =>
    row(name, [
      cell(number(group.notes)),
      layers.map((layer) => cell(estimate(group[layer].micro.f1, group[layer].micro.interval))),
    ]);
  return figures(
    [h("strong", {}, column), "Notes", ...layers.map((layer) => `F1 of ${layer}`)],
    h("tbody", {}, Object.entries(groups).map(line)),
  );
}
