// The Scores page.

import { Upload } from "../setup/uploading.js";
import { api } from "../shared/api.js";
import { byId, draw, h } from "../shared/dom.js";
import { watchErasures } from "../shared/erasures.js";
import { onSubmit } from "../shared/feedback.js";
import { follower } from "../shared/jobs.js";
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

let assessment, held;

const option = (value, text = value) => h("option", { value }, text);

function drawScores() {
  const name = byId("split").value;
  const {
    scores: whole,
    notes,
    notices,
    sample_notes: sampled,
    weighted_back: weighted,
  } = assessment.splits[name];
  const group = whole.groups?.[byId("group").value];
  const [scores, sample] = group
    ? [group, whole.sample?.groups?.[byId("group").value]]
    : [whole, whole.sample];
  const [margin, have] = [Number(byId("margin").value), group?.notes ?? notes];
  const needed = (score, total = notesNeeded(score, have, margin)) =>
    total == null
      ? ""
      : score.interval && total <= have
        ? h("span", { class: "tag good" }, "enough")
        : `about ${number(total)}`;
  const needs = !weighted && { title: `Notes for ± ${100 * margin}`, of: needed };
  const all = byId("all").checked;
  const overall = !weighted && !group && notesNeeded(scores.entities.micro, have, margin);
  const tooNarrow = `± ${100 * margin} points needs more than the project’s ${count(held[name].notes, `${name} note`)}. Accept a wider interval, or import more notes.`;
  byId("group-label").hidden = !whole.groups;
  draw(
    "scores",
    scoredOn(assessment, name, group && byId("group").value),
    name === "test" && !hasFigure(whole) && shortfall(held.test),
    scoreTable(scores, { all, needs }),
    hasFigure(scores) && overall > held[name].notes && h("p", { class: "small" }, tooNarrow),
    whole.groups && !group && groupTable(whole, assessment.by),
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

function show(found, running) {
  held = found.splits;
  const { test, validation } = held;
  byId("score").disabled = running || !(test?.confirmed_words || validation?.confirmed_words);
  byId("more-test").hidden = !test || test.complete === test.notes;
  byId("standing").textContent = test
    ? `${number(test.complete)} of ${count(test.notes, "test note")} are annotated for every label. They have been scored ${count(found.scorings, "time")}, ` +
      `and their errors opened ${count(found.looks, "time")}; the study report says so.`
    : "";
  draw("waiting", waitingNotice(found.waiting));
  if (!found.assessment) return draw("scores", noScores(test, found.waiting));
  if (found.assessment.time === assessment?.time) return;
  ({ assessment } = found);
  byId("view").hidden = false;
  byId("by-label").hidden = !assessment.columns.length;
  draw(
    "by",
    option("", "nothing"),
    assessment.columns.map((name) => option(name)),
  );
  byId("by").value = assessment.by ?? "";
  byId("lenient").checked = assessment.lenient;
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

const follow = follower("/scores", byId("scoring"), show);
onSubmit("order", byId("scoring"), async () => {
  const [file] = byId("concepts").files;
  const concepts = file ? await new Upload([{ name: file.name, file }]).id() : null;
  await api("POST", "/scores", {
    by: byId("by").value || null,
    lenient: byId("lenient").checked,
    concepts,
  });
  await follow();
});
byId("view").addEventListener("change", drawScores);
showErrors(null);
follow();
startSample();
watchErasures();
