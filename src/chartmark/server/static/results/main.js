// The Results page: starting a run and following it.

import { uploadFrom } from "../setup/uploading.js";
import { api } from "../shared/api.js";
import { byId, draw, h } from "../shared/dom.js";
import { watchErasures } from "../shared/erasures.js";
import { attempt, lossReport, notice, onSubmit } from "../shared/feedback.js";
import { count, number, when } from "../shared/words.js";
import { startFinal } from "./final.js";
import { timeLeft } from "./final-words.js";
import { showRows, startRows } from "./rows.js";

const place = byId("run");

/** @param {Reply<"GET /results">} run */
function describe(run) {
  if (run.state === "failed") return [notice("error", `The tables were not made: ${run.failure}`)];
  if (run.state === "running") {
    const bar = h("progress", {
      max: run.total,
      value: run.done || null,
      "aria-label": "Progress",
    });
    const counted = run.done ? ` ${number(run.done)} of ${count(run.total, "note")}.` : "";
    return [
      notice(
        "good row",
        bar,
        `${run.step}…${counted}${timeLeft(run.seconds_left)} You can go on annotating meanwhile.`,
      ),
    ];
  }
  if (run.state === "none") return [];
  const model = run.final ? `the final model of ${when(run.final)}` : `live model ${run.model}`;
  const made = `Made from ${count(run.total, "note")} with ${model}. Download the tables to keep them.`;
  const failed = `${count(run.failed, "note")} could not be read by the model. The download lists them.`;
  const stale = [
    h("strong", {}, "These tables are out of date."),
    " Notes, confirmed work, labels or the model have changed since. Make them again.",
  ];
  return [
    run.stale ? notice("", ...stale) : notice("good", made),
    run.failed > 0 && notice("error", failed),
    lossReport(run.loss),
  ];
}

let [timer, shown] = [0, ""];

async function follow() {
  clearTimeout(timer);
  const run = await api("GET /results");
  const [running, done] = [run.state === "running", run.state === "done"];
  // Work in another tab makes the tables out of date, so a finished run is followed too.
  clearTimeout(timer);
  if (running || done) timer = setTimeout(() => attempt(place, follow), running ? 400 : 2000);
  if (shown === JSON.stringify(run)) return;
  const listed = done && JSON.parse(shown || "{}").state === "done";
  shown = JSON.stringify(run);
  draw("run", describe(run));
  Object.assign(byId("start"), {
    disabled: running,
    textContent: done ? "Make again" : "Make tables",
    className: done && !run.stale ? "" : "primary",
  });
  byId("download").classList.toggle("primary", !run.stale);
  byId("stop").hidden = !running;
  byId("download").hidden = byId("browse").hidden = !done;
  if (done && !listed) await showRows();
}

onSubmit("make", place, async () => {
  const concepts = await uploadFrom("concepts");
  await api("POST /results", {
    body: { table_format: byId("format", HTMLSelectElement).value, concepts },
  });
  shown = "";
  await follow();
});
byId("stop").addEventListener("click", () =>
  attempt(place, () => api("DELETE /results").then(follow)),
);
attempt(place, () => startRows().then(follow));
startFinal();
watchErasures();
