// The Results page: starting a run and following it.

import { Upload } from "../setup/uploading.js";
import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { count, number, when } from "../shared/words.js";
import { startFinal } from "./final.js";
import { timeLeft } from "./final-words.js";
import { showRows, startRows } from "./rows.js";

const place = byId("run");

function describe(run) {
  if (run.state === "failed") return [notice("error", `The tables were not made: ${run.failure}`)];
  if (run.state === "running") {
    const bar = h("progress", { max: run.total, value: run.done || null, "aria-label": "Progress" });
    const counted = run.done ? ` ${number(run.done)} of ${count(run.total, "note")}.` : "";
    return [notice("good row", bar, `${run.step}…${counted}${timeLeft(run.seconds_left)} You can go on annotating meanwhile.`)];
  }
  if (run.state === "none") return [];
  const model = run.final ? `the final model of ${when(run.final)}` : `live model ${run.model}`;
  const made = `Made from ${count(run.total, "note")} with ${model}. Download the tables to keep them.`;
  const failed = `${count(run.failed, "note")} could not be read by the model. The download lists them.`;
  return [notice("good", made), run.failed && notice("error", failed), lossReport(run.loss)];
}

let timer;

async function follow() {
  clearTimeout(timer);
  const run = await api("GET", "/results");
  const [running, done] = [run.state === "running", run.state === "done"];
  place.replaceChildren(...describe(run).filter(Boolean));
  Object.assign(byId("start"), {
    disabled: running,
    textContent: done ? "Make again" : "Make tables",
    className: done ? "" : "primary",
  });
  byId("stop").hidden = !running;
  byId("download").hidden = byId("browse").hidden = !done;
  if (done) await showRows();
  if (running) timer = setTimeout(() => attempt(place, follow), 400);
}

byId("make").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(place, async () => {
    const [file] = byId("concepts").files;
    const concepts = file ? await new Upload([{ name: file.name, file }]).id() : null;
    await api("POST", "/results", { table_format: byId("format").value, concepts });
    await follow();
  });
});
byId("stop").addEventListener("click", () => attempt(place, () => api("DELETE", "/results").then(follow)));
attempt(place, () => startRows().then(follow));
startFinal();
