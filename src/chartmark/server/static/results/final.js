// The Final model card: training one, following that, and what the project has.

import { api, messageOf } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, lossReport, notice, onSubmit } from "../shared/feedback.js";
import { must } from "../shared/must.js";
import { saveModel } from "../shared/saving.js";
import { count, when } from "../shared/words.js";
import { drawForm, readForm } from "./final-form.js";
import { changes, duration, inUse, layers, megabytes, timeLeft } from "./final-words.js";

/** @import { FinalModel } from "./final-words.js" */

const result = byId("final-result");
/** @param {() => unknown} action */
const act = (action) => () => attempt(result, action);
let [timer, drawn, state] = [0, "", ""];
/** @type {HTMLElement | undefined} */
let unreachable;

async function remove() {
  const what =
    "Tables and downloads will use the live model. To get this one back you would have to train it again.";
  if (!(await ask("Remove the final model?", [h("p", {}, what)], ["Remove"]))) return;
  await api("DELETE /final-model");
  result.replaceChildren();
  await follow();
}

async function download() {
  result.replaceChildren(notice("good", "Preparing the file…"));
  result.replaceChildren(...(await saveModel()));
}

async function cancel() {
  const what =
    "The training so far will be lost. Your annotations, and any earlier final model, stay.";
  if (!(await ask("Stop training?", [h("p", {}, what)], ["Stop training"]))) return;
  await api("DELETE /final-model/training");
  await follow();
}

/** @param {FinalModel} model */
function kept(model) {
  const [stale, loss] = [changes(model), lossReport(model.loss)];
  const made = `Trained ${when(model.time)} on ${count(model.notes, "note")}, in ${duration(model.seconds)}`;
  const unlinked =
    !model.recipe.relations &&
    document.getElementById("final-relations") &&
    notice("", "It finds no relations. Confirm some, and train it again.");
  return [
    h(
      "p",
      {},
      `${made}: ${layers(model.recipe)}. It is kept in the project file (${megabytes(model.size)}).`,
    ),
    stale
      ? notice("", stale)
      : h("p", { class: "muted" }, "Confirmed work and labels have not changed since."),
    unlinked,
    h(
      "div",
      { class: "row" },
      h("button", { onclick: act(download) }, "Download model"),
      h("button", { class: "quiet", onclick: act(remove) }, "Remove"),
    ),
    loss && h("details", {}, h("summary", {}, "What training left out"), loss),
  ];
}

/**
 * Redraw only on a change, so that focus and what is unfolded stay put.
 * @param {FinalModel | null} model
 */
function showModel(model) {
  if (drawn === JSON.stringify(model)) return;
  const again = byId("final-again", HTMLDetailsElement);
  if (!model || JSON.parse(drawn || "null")?.time !== model.time) again.open = !model;
  drawn = JSON.stringify(model);
  must(again.querySelector("summary")).hidden = !model;
  byId("used").replaceChildren(...inUse("Tables are made with", model));
  draw("final-kept", model && kept(model));
}

/** @param {Reply<"GET /final-model">["training"]} run */
function showTraining(run) {
  const running = run.state === "running";
  byId("final-again").hidden = running;
  byId("final-progress").hidden = !running;
  if (running) {
    const share = run.total ? run.done / run.total : null;
    if (share === null) byId("final-bar").removeAttribute("value");
    else byId("final-bar", HTMLProgressElement).value = share;
    const percent = share === null ? "" : ` ${Math.floor(100 * share)}%.`;
    byId("final-step").textContent =
      `Training ${layers(must(run.recipe))}. ${run.step}…${percent}${timeLeft(run.seconds_left)}`;
  }
  if (run.state === "failed" && state !== "failed") {
    result.replaceChildren(notice("error", `The model was not trained: ${run.failure}`));
    byId("final-again", HTMLDetailsElement).open = true;
  }
  if (run.state === "done" && state === "running")
    result.replaceChildren(
      notice("good", "The final model is ready. Tables made from now on use it."),
    );
  state = run.state;
}

async function follow() {
  clearTimeout(timer);
  try {
    const { model, training } = await api("GET /final-model");
    unreachable?.remove();
    showModel(model);
    showTraining(training);
  } catch (error) {
    unreachable = notice("error", messageOf(error));
    result.replaceChildren(unreachable);
  }
  // Work confirmed in another tab makes the model older, so an idle card is refreshed too.
  clearTimeout(timer);
  timer = setTimeout(follow, state === "running" ? 1000 : 5000);
}

async function train() {
  result.replaceChildren();
  showTraining(await api("POST /final-model/training", { body: readForm() }));
  await follow();
}

export function startFinal() {
  onSubmit("final-form", result, train);
  byId("final-cancel").addEventListener("click", act(cancel));
  attempt(result, async () => {
    const [choices, { model, training }] = await Promise.all([
      api("GET /final-model/choices"),
      api("GET /final-model"),
    ]);
    drawForm(choices, training.recipe ?? model?.recipe);
    await follow();
  });
}
