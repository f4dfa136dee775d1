// Sampling test notes by stratum.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, onSubmit } from "../shared/feedback.js";
import { cell, figures, row } from "../shared/figures.js";
import { follower } from "../shared/jobs.js";
import { completeSchema } from "../shared/labels.js";
import { must } from "../shared/must.js";
import { count, listed, number, percent } from "../shared/words.js";
import { waitingNotice } from "./tables.js";

/** @typedef {NonNullable<Reply<"GET /sample">["sample"]>} Sample */

/** @type {Record<string, string>} */
const NAMES = {
  "model-positive": "The model finds it",
  "keyword-only": "Only a keyword or a denial",
  rest: "The rest",
};
const place = byId("sorting");
/** @type {Sample | null} */
let sample = null;

/** @param {"notes" | "drawn" | "reviewed"} key */
const total = (key) => must(sample).strata.reduce((sum, stratum) => sum + stratum[key], 0);

/** @param {Reply<"GET /sample">} found @param {boolean} running */
function show(found, running) {
  byId("sort", HTMLButtonElement).disabled = running;
  sample = found.sample;
  if (!sample) return;
  /** @param {Sample["strata"][number]} s */
  const line = (s) =>
    row(
      NAMES[s.name],
      [s.notes, s.drawn, percent(s.drawn / s.notes), s.reviewed, s.found].map((x) =>
        cell(typeof x === "number" ? number(x) : x),
      ),
    );
  const titles = [
    h("strong", {}, listed(sample.labels)),
    "Test notes",
    "Drawn",
    "Chance",
    "Reviewed",
    "Have it",
  ];
  const all = `Reviewing all ${count(total("notes"), "test note")} would give ${sample.narrowest < 50 ? `about ± ${Math.round(sample.narrowest)} points` : "too few to tell"}.`;
  draw(
    "sample",
    figures(titles, h("tbody", {}, sample.strata.map(line))),
    waitingNotice(sample.waiting),
    h(
      "p",
      { class: "muted small" },
      `${all} The notes needed are a guess, which improves as you review.`,
    ),
  );
  /** @param {[string, number | null]} need */
  const offer = ([margin, notes]) =>
    h(
      "option",
      { value: notes ?? "", disabled: !notes },
      `± ${margin} points: ${notes ? `about ${count(notes, "note")}` : "more notes than there are"}`,
    );
  draw(
    "sample-margin",
    h("option", { value: "" }, "choose"),
    Object.entries(sample.needed).reverse().map(offer),
  );
  byId("size", HTMLInputElement).value = `${total("drawn") || Math.min(200, total("notes"))}`;
  byId("draw").hidden = false;
  byId("annotate-sample").hidden = total("reviewed") + sample.waiting.length >= total("drawn");
}

export function startSample() {
  const follow = follower(() => api("GET /sample"), place, show);
  onSubmit("event", place, async () => {
    const labels = [...byId("event-labels").querySelectorAll("input")]
      .filter((box) => box.checked)
      .map((box) => box.value);
    if (!labels.length) throw new Error("Tick the label of the event.");
    const kept =
      "What was annotated for it is kept, but its weighted scores can no longer be made.";
    if (
      sample &&
      total("drawn") &&
      !(await ask("Replace the sample?", [h("p", {}, kept)], ["Replace"]))
    )
      return;
    await api("POST /sample", {
      body: {
        labels,
        keywords: byId("keywords", HTMLInputElement)
          .value.split(/[,;]/)
          .map((word) => word.trim())
          .filter(Boolean),
      },
    });
    byId("choose", HTMLDetailsElement).open = false;
    await follow();
  });
  onSubmit("draw", place, () =>
    api("PUT /sample", { body: { notes: byId("size", HTMLInputElement).valueAsNumber } }).then(
      follow,
    ),
  );
  const margin = byId("sample-margin", HTMLSelectElement);
  margin.addEventListener("change", () => {
    if (margin.value) byId("size", HTMLInputElement).value = margin.value;
  });
  attempt(place, async () => {
    const { entities, relations } = completeSchema((await api("GET /project")).labels);
    draw(
      "event-labels",
      [...entities, ...relations].map(({ name }) =>
        h("label", {}, h("input", { type: "checkbox", value: name }), ` ${name}`),
      ),
    );
    await follow();
  });
}
