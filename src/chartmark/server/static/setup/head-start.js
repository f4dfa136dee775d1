// The last step: term lists, and a model to begin with.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, h } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { must } from "../shared/must.js";
import { count } from "../shared/words.js";
import { reload, state, watch } from "./project.js";
import { onChosen, Upload, working } from "./uploading.js";

/** @import { Chosen, Progress } from "./uploading.js" */

const COLUMNS = ["column", "synonyms", "code"];
const form = byId("terms-form", HTMLFieldSetElement);
const result = byId("terms-result");
const label = byId("term-label", HTMLSelectElement);
/** @param {string} value @param {string} title */
const option = (value, title = value) => h("option", { value }, title);
/** @type {Upload | null} */
let upload = null;

/** @param {Progress} report */
async function offerColumns(report) {
  report("Reading the file…");
  const query = { encoding: byId("terms-encoding", HTMLSelectElement).value };
  const path = { id: await must(upload).id() };
  // A file that is no table may still be a list. Adding it says what is wrong, if anything is.
  const names = await api("GET /uploads/{id}/columns", { path, query }).catch(() => []);
  byId("term-columns").hidden = !names.length;
  for (const kind of COLUMNS) {
    const none = kind === "column" ? [] : [option("none", "None")];
    byId(`term-${kind}`).replaceChildren(
      option("", "Find it for me"),
      ...none,
      ...names.map((name) => option(name)),
    );
  }
  return [];
}

/** @param {Chosen[]} files */
async function select(files) {
  upload?.discard();
  upload = new Upload(files);
  byId("terms-chosen").textContent = `Ready to add: ${files[0].name}`;
  byId("terms-options").hidden = false;
  await working(form, result, offerColumns);
}

/** @param {Progress} report */
async function addTerms(report) {
  report("Reading the terms…");
  /** @param {string} kind */
  const chosen = (kind) => byId(`term-${kind}`, HTMLSelectElement).value || null;
  const wanted = {
    upload: await must(upload).id(),
    column: chosen("column"),
    synonyms: chosen("synonyms"),
    code: chosen("code"),
    separator: chosen("separator"),
    label: label.value,
    encoding: byId("terms-encoding", HTMLSelectElement).value,
  };
  const { terms, loss } = await api("POST /terms", { body: wanted });
  upload = null;
  byId("terms-options").hidden = true;
  await reload();
  return [
    notice("good", `${count(terms, "term")} will be suggested as ${wanted.label}.`),
    lossReport(loss),
  ];
}

/** @param {string} verb @param {string} name */
function mayDrop(verb, name) {
  const what = `Its ${count(state.project.terms[name], "term")} will no longer be used. Your annotations stay as they are.`;
  return ask(`${verb} the term list for ${name}?`, [h("p", {}, what)], [verb]);
}

/** @param {string} name */
async function removeTerms(name) {
  if (!(await mayDrop("Remove", name))) return;
  await api("DELETE /terms", { query: { label: name } });
  result.replaceChildren();
  await reload();
  byId("choose-terms").focus();
}

/** @param {Chosen[]} files @param {Progress} report */
async function giveModel(files, report) {
  report("Checking the model…");
  const zip = new Upload(files);
  await api("POST /model", { body: { upload: await zip.id() } }).finally(() => zip.discard());
  await reload();
  return [notice("good", `Suggestions now come from ${files[0].name}.`)];
}

async function removeModel() {
  const what =
    "Suggestions will come from this project’s own model. Your annotations stay as they are.";
  if (!(await ask("Remove the given model?", [h("p", {}, what)], ["Remove"]))) return;
  await api("DELETE /model");
  await reload();
  byId("model-result").replaceChildren(notice("good", "The given model was removed."));
  byId("choose-model").focus();
}

function draw() {
  byId("remove-model").hidden = !state.project.given_model;
  const names = state.project.labels.entities.map((entity) => entity.name);
  const before = label.value;
  label.replaceChildren(...names.map((name) => option(name)));
  if (names.includes(before)) label.value = before;
  form.hidden = !names.length;
  byId("terms-need-labels").hidden = names.length > 0;
  /** @param {string} name */
  const row = (name) =>
    h(
      "li",
      {},
      h("span", {}, h("strong", {}, name), `: ${count(state.project.terms[name], "term")}`),
      h(
        "button",
        {
          class: "quiet",
          "aria-label": `Remove the terms for ${name}`,
          onclick: () => attempt(result, () => removeTerms(name)),
        },
        "Remove",
      ),
    );
  byId("term-lists").replaceChildren(
    ...names.filter((name) => Object.hasOwn(state.project.terms, name)).map(row),
  );
}

export function startHeadStart() {
  onChosen("choose-terms", "terms-file", select);
  byId("terms-encoding").addEventListener("change", () => working(form, result, offerColumns));
  byId("add-terms").addEventListener("click", async () => {
    if (Object.hasOwn(state.project.terms, label.value) && !(await mayDrop("Replace", label.value)))
      return;
    working(form, result, addTerms);
  });
  onChosen("choose-model", "model-file", (files) =>
    working(byId("model-form", HTMLFieldSetElement), byId("model-result"), (report) =>
      giveModel(files, report),
    ),
  );
  byId("remove-model").addEventListener("click", () => attempt(byId("model-result"), removeModel));
  watch(draw);
}
