// The first step: adding notes.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, h } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { count, listed, number } from "../shared/words.js";
import { chosenColumns, openChoice, showColumns } from "./columns.js";
import { showLastImport } from "./last-import.js";
import { markUnsaved, reload } from "./project.js";
import { dropped, onChosen, Upload, working } from "./uploading.js";

const SPLITS = {
  train: "to annotate and learn from",
  validation: "held out for tuning",
  test: "held out to test the model fairly",
};
const MAY_BE_TABLE = /\.(csv|tsv|tab|psv|xls[xm]?|parquet|parq|pq|jsonl?|ndjson|zip)$/i;
const [form, result] = [byId("notes-form"), byId("import-result")];
let upload = null;

async function select(files) {
  upload?.discard();
  upload = files.length ? new Upload(files) : null;
  byId("import-options").hidden = !upload;
  result.replaceChildren(upload ? "" : notice("error", "There are no files in that."));
  byId("chosen").textContent =
    `Ready to import: ${files.length === 1 ? files[0].name : count(files.length, "file")}`;
  byId("import").focus();
  await look();
}

function copy(report) {
  const total = upload.files.length;
  report("Copying…");
  return upload.id((sent) =>
    report(`Copied ${number(sent)} of ${count(total, "file")}`, sent / total),
  );
}

/** Preview the upload's table, if it has one. */
async function look() {
  showColumns(null);
  byId("kinds").hidden = false;
  if (upload?.files.length !== 1 && !upload?.files.some(({ name }) => MAY_BE_TABLE.test(name)))
    return;
  await working(form, result, async (report) => {
    const id = await copy(report);
    report("Looking at the columns…");
    const preview = await api(
      "GET",
      `/uploads/${id}/preview?${new URLSearchParams({ encoding: byId("encoding").value })}`,
    );
    showColumns(preview);
    // Of tables, only JSONL can hold annotations.
    byId("kinds").hidden =
      preview?.file === upload.files[0].name &&
      upload.files.length === 1 &&
      !/json/i.test(preview.file);
    return [];
  });
  openChoice()?.focus();
}

async function importNotes(report) {
  const id = await copy(report);
  report("Checking the notes…");
  const timer = setInterval(async () => {
    const { task, done, total: all } = await api("GET", `/uploads/${id}`).catch(() => ({}));
    if (task) report(`${task}: ${count(done, "note")}`, all && done / all);
  }, 500);
  const options = {
    upload: id,
    kind: form.querySelector("[name=kind]:checked").value,
    encoding: byId("encoding").value,
  };
  const send = (correct) => api("POST", "/import", { ...options, ...chosenColumns(), correct });
  const imported = await send(false)
    .catch(async (error) => {
      if (error.status !== 409 || !(await askCorrect(error.message))) throw error;
      return send(true);
    })
    .finally(() => clearInterval(timer));
  upload = null;
  byId("import-options").hidden = true;
  await Promise.all([reload(), showLastImport()]);
  return [summary(imported), lossReport(imported.loss)];
}

function askCorrect(differences) {
  const what =
    "They can take the patients and dates of this file. Your annotations stay, and each patient’s notes stay together in training or in testing.";
  return ask(
    "Correct the notes that you have?",
    [h("p", {}, differences), h("p", {}, what)],
    ["Correct them"],
  );
}

function summary({ added, present, corrected, annotated, suggested, splits, new_labels: labels }) {
  const lines = [
    ...Object.entries(splits)
      .toSorted((a, b) => b[1] - a[1])
      .map(([split, n]) => `${number(n)} ${SPLITS[split] ?? split}`),
    added && corrected && `${number(corrected)} with a corrected patient or date`,
    present && `${number(present)} already in the project`,
    annotated && `${number(annotated)} with finished annotations`,
    suggested && `${number(suggested)} with suggestions for you to check`,
    labels.length && `New labels: ${listed(labels)}`,
  ];
  const title = added
    ? `Added ${count(added, "note")}.`
    : corrected
      ? `Corrected ${count(corrected, "note")}.`
      : "No new notes.";
  return notice(
    "good",
    h("strong", {}, title),
    h(
      "ul",
      {},
      lines.filter(Boolean).map((line) => h("li", {}, line)),
    ),
  );
}

/** The whole page takes a drop, since a near miss would make the browser open the file. */
function acceptDrops() {
  const zone = byId("drop");
  const open = () => zone.checkVisibility() && !form.disabled;
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = open() ? "copy" : "none";
    zone.classList.toggle("over", open());
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.remove("over");
    if (open()) attempt(result, async () => select(await dropped(event.dataTransfer)));
  });
}

export function startNotes() {
  onChosen("choose-files", "files", select);
  onChosen("choose-folder", "folder", select);
  acceptDrops();
  attempt(result, showLastImport);
  byId("encoding").addEventListener("change", look);
  byId("import").addEventListener("click", async () => {
    if (openChoice()) return openChoice().focus();
    markUnsaved("import", true);
    await working(form, result, importNotes);
    markUnsaved("import", false);
  });
}
