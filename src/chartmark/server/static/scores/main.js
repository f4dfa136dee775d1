// The Scores page.

import { uploadFrom } from "../setup/uploading.js";
import { api } from "../shared/api.js";
import { byId, draw, h } from "../shared/dom.js";
import { watchErasures } from "../shared/erasures.js";
import { onSubmit } from "../shared/feedback.js";
import { follower } from "../shared/jobs.js";
import { must } from "../shared/must.js";
import { count, number } from "../shared/words.js";
import { showErrors } from "./errors.js";
import { startSample } from "./sample.js";
import {
  accuracyTables,
  groupTable,
  hasFigure,
  noScores,
  notesNeeded,
  scoredOn,
  scoreTable,
  shortfall,
  waitingNotice,
} from "./tables.js";

/** @import { Assessment, Score, Scored } from "./tables.js" */

/** @type {Assessment | undefined} */
let shown;
/** @type {Scored["splits"]} */
let held = {};

/** @param {string} value @param {string} text */
const option = (value, text = value) => h("option", { value }, text);

function drawScores() {
  const assessment = must(shown);
  const name = byId("split", HTMLSelectElement).value;
  const {
    scores: whole,
    notes,
    notices,
    sample_notes: sampled,
    weighted_back: weighted,
  } = assessment.splits[name];
  const group = whole.groups?.[byId("group", HTMLSelectElement).value];
  const [scores, sample] = group
    ? [group, whole.sample?.groups?.[byId("group", HTMLSelectElement).value]]
    : [whole, whole.sample];
  const [margin, have] = [Number(byId("margin", HTMLSelectElement).value), group?.notes ?? notes];
  /** @param {Score} score @param {number | null} total */
  const needed = (score, total = notesNeeded(score, have, margin)) =>
    total == null
      ? ""
      : score.interval && total <= have
        ? h("span", { class: "tag good" }, "enough")
        : `about ${number(total)}`;
  const needs = !weighted && { title: `Notes for ± ${100 * margin}`, of: needed };
  const all = byId("all", HTMLInputElement).checked;
  const overall = weighted || group ? 0 : (notesNeeded(scores.entities.micro, have, margin) ?? 0);
  const tooNarrow = `± ${100 * margin} points needs more than the project’s ${count(held[name].notes, `${name} note`)}. Accept a wider interval, or import more notes.`;
  byId("group-label").hidden = !whole.groups;
  draw(
    "scores",
    scoredOn(assessment, name, group && byId("group", HTMLSelectElement).value),
    name === "test" && !hasFigure(whole) && shortfall(held.test),
    scoreTable(scores, { all, needs }),
    hasFigure(scores) && overall > held[name].notes && h("p", { class: "small" }, tooNarrow),
    whole.groups && !group && groupTable(whole.groups, assessment.by),
    accuracyTables(scores, all),
    sample && [
      h(
        "h3",
        {},
        `Rare events: ${count(sample.notes ?? sampled, "note")} sampled by stratum, weighted back`,
      ),
      scoreTable(sample, { all }),
      accuracyTables(sample, all),
    ],
    h(
      "p",
      { class: "muted small" },
      notices.map((line) => `${line}. `),
      "“Too few to tell” is under 10 examples, or under 5 patients who have one.",
    ),
  );
}

/** @param {Scored} found @param {boolean} running */
function show(found, running) {
  held = found.splits;
  const { test, validation } = held;
  byId("score", HTMLButtonElement).disabled =
    running || !(test?.confirmed_words || validation?.confirmed_words);
  byId("more-test").hidden = !test || test.complete === test.notes;
  byId("standing").textContent = test
    ? `${number(test.complete)} of ${count(test.notes, "test note")} are annotated for every label. They have been scored ${count(found.scorings, "time")}, ` +
      `and their errors opened ${count(found.looks, "time")}; the study report says so.`
    : "";
  draw("waiting", waitingNotice(found.waiting));
  if (!found.assessment) return draw("scores", noScores(test, found.waiting));
  if (found.assessment.time === shown?.time) return;
  const { assessment } = found;
  shown = assessment;
  byId("view").hidden = false;
  byId("by-label").hidden = !assessment.columns.length;
  draw(
    "by",
    option("", "nothing"),
    assessment.columns.map((name) => option(name)),
  );
  byId("by", HTMLSelectElement).value = assessment.by ?? "";
  byId("lenient", HTMLInputElement).checked = assessment.lenient;
  draw(
    "split",
    Object.keys(assessment.splits).map((name) => option(name, `${name} notes`)),
  );
  const groups = new Set(
    Object.values(assessment.splits).flatMap(({ scores }) => Object.keys(scores.groups ?? {})),
  );
  draw(
    "group",
    option("", "all"),
    [...groups].map((name) => option(name)),
  );
  drawScores();
  showErrors(assessment);
}

const follow = follower(() => api("GET /scores"), byId("scoring"), show);
onSubmit("order", byId("scoring"), async () => {
  const concepts = await uploadFrom("concepts");
  await api("POST /scores", {
    body: {
      by: byId("by", HTMLSelectElement).value || null,
      lenient: byId("lenient", HTMLInputElement).checked,
      concepts,
    },
  });
  await follow();
});
byId("view").addEventListener("change", drawScores);
showErrors(null);
follow();
startSample();
watchErasures();
