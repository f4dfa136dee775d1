// The last step: term lists, and a model to begin with.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, h } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { count } from "../shared/words.js";
import { reload, state, watch } from "./project.js";
import { onChosen, Upload, working } from "./uploading.js";

const COLUMNS = ["column", "synonyms", "code"];
const [form, result, label] = [byId("terms-form"), byId("terms-result"), byId("term-label")];
const option = (value, title = value) => h("option", { value }, title);
let upload = null;

async function offerColumns(report) {
  report("Reading the file…");
  const query = new URLSearchParams({ encoding: byId("terms-encoding").value });
  // A file that is no table may still be a list. Adding it says what is wrong, if anything is.
  const names = await api("GET", `/uploads/${await upload.id()}/columns?${query}`).catch(() => []);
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

async function select(files) {
  upload?.discard();
  upload = new Upload(files);
  byId("terms-chosen").textContent = `Ready to add: ${files[0].name}`;
  byId("terms-options").hidden = false;
  await working(form, result, offerColumns);
}

async function addTerms(report) {
  report("Reading the terms…");
  const chosen = [...COLUMNS, "separator"].map((kind) => [
    kind,
    byId(`term-${kind}`).value || null,
  ]);
  const wanted = {
    upload: await upload.id(),
    label: label.value,
    encoding: byId("terms-encoding").value,
  };
  const { terms, loss } = await api("POST", "/terms", { ...wanted, ...Object.fromEntries(chosen) });
  upload = null;
  byId("terms-options").hidden = true;
  await reload();
  return [
    notice("good", `${count(terms, "term")} will be suggested as ${wanted.label}.`),
    lossReport(loss),
  ];
}

function mayDrop(verb, name) {
  const what = `Its ${count(state.project.terms[name], "term")} will no longer be used. Your annotations stay as they are.`;
  return ask(`${verb} the term list for ${name}?`, [h("p", {}, what)], [verb]);
}

async function removeTerms(name) {
  if (!(await mayDrop("Remove", name))) return;
  await api("DELETE", `/terms?${new URLSearchParams({ label: name })}`);
  result.replaceChildren();
  await reload();
  byId("choose-terms").focus();
}

async function giveModel(files, report) {
  report("Checking the model…");
  const zip = new Upload(files);
  await api("POST", "/model", { upload: await zip.id() }).finally(() => zip.discard());
  await reload();
  return [notice("good", `Suggestions now come from ${files[0].name}.`)];
}

async function removeModel() {
  const what =
    "Suggestions will come from this project’s own model. Your annotations stay as they are.";
  if (!(await ask("Remove the given model?", [h("p", {}, what)], ["Remove"]))) return;
  await api("DELETE", "/model");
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
    working(byId("model-form"), byId("model-result"), (report) => giveModel(files, report)),
  );
  byId("remove-model").addEventListener("click", () => attempt(byId("model-result"), removeModel));
  watch(draw);
}
