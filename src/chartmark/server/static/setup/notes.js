// The first step: adding notes.

import { api, hasStatus, messageOf } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, h, ticked } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { must } from "../shared/must.js";
import { count, listed, number } from "../shared/words.js";
import { chosenColumns, openChoice, showColumns } from "./columns.js";
import { showLastImport } from "./last-import.js";
import { markUnsaved, reload } from "./project.js";
import { dropped, onChosen, Upload, working } from "./uploading.js";

/** @import { Chosen, Progress } from "./uploading.js" */

/** @type {Record<string, string>} */
const SPLITS = {
  train: "to annotate and learn from",
  validation: "held out for tuning",
  test: "held out to test the model fairly",
};
const MAY_BE_TABLE = /\.(csv|tsv|tab|psv|xls[xm]?|parquet|parq|pq|jsonl?|ndjson|zip)$/i;
const [form, result] = [byId("notes-form", HTMLFieldSetElement), byId("import-result")];
/** @type {Upload | null} */
let upload = null;

/** @param {Chosen[]} files */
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

/** @param {Progress} report */
function copy(report) {
  const total = must(upload).files.length;
  report("Copying…");
  return must(upload).id((sent) =>
    report(`Copied ${number(sent)} of ${count(total, "file")}`, sent / total),
  );
}

/** Preview the upload's table, if it has one. */
async function look() {
  showColumns(null);
  byId("kinds").hidden = false;
  const files = upload?.files ?? [];
  if (files.length !== 1 && !files.some(({ name }) => MAY_BE_TABLE.test(name))) return;
  await working(form, result, async (report) => {
    const id = await copy(report);
    report("Looking at the columns…");
    const query = { encoding: byId("encoding", HTMLSelectElement).value };
    const preview = await api("GET /uploads/{id}/preview", { path: { id }, query });
    showColumns(preview);
    // Of tables, only JSONL can hold annotations.
    byId("kinds").hidden =
      preview?.file === files[0].name && files.length === 1 && !/json/i.test(preview.file);
    return [];
  });
  openChoice()?.focus();
}

/** @param {Progress} report */
async function importNotes(report) {
  const id = await copy(report);
  report("Checking the notes…");
  const timer = setInterval(async () => {
    const now = await api("GET /uploads/{id}", { path: { id } }).catch(() => null);
    if (now?.task)
      report(`${now.task}: ${count(now.done, "note")}`, now.total && now.done / now.total);
  }, 500);
  const options = {
    upload: id,
    kind: /** @type {Sent<"POST /import">["kind"]} */ (ticked(form, "kind")),
    encoding: byId("encoding", HTMLSelectElement).value,
  };
  /** @param {boolean} correct */
  const send = (correct) =>
    api("POST /import", { body: { ...options, ...chosenColumns(), correct } });
  const imported = await send(false)
    .catch(async (error) => {
      if (!hasStatus(error, 409) || !(await askCorrect(messageOf(error)))) throw error;
      return send(true);
    })
    .finally(() => clearInterval(timer));
  upload = null;
  byId("import-options").hidden = true;
  await Promise.all([reload(), showLastImport()]);
  return [summary(imported), lossReport(imported.loss)];
}

/** @param {string} differences */
function askCorrect(differences) {
  const what =
    "They can take the patients and dates of this file. Your annotations stay, and each patient’s notes stay together in training or in testing.";
  return ask(
    "Correct the notes that you have?",
    [h("p", {}, differences), h("p", {}, what)],
    ["Correct them"],
  );
}

/** @param {Reply<"POST /import">} reply */
function summary({ added, present, corrected, annotated, suggested, splits, new_labels: labels }) {
  const lines = [
    ...Object.entries(splits)
      .toSorted((a, b) => b[1] - a[1])
      .map(([split, n]) => `${number(n)} ${SPLITS[split] ?? split}`),
    added > 0 && corrected > 0 && `${number(corrected)} with a corrected patient or date`,
    present > 0 && `${number(present)} already in the project`,
    annotated > 0 && `${number(annotated)} with finished annotations`,
    suggested > 0 && `${number(suggested)} with suggestions for you to check`,
    labels.length > 0 && `New labels: ${listed(labels)}`,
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
  /** @param {DragEvent} event */
  const withFiles = ({ dataTransfer }) => dataTransfer?.types.includes("Files") && dataTransfer;
  addEventListener("dragover", (event) => {
    const transfer = withFiles(event);
    if (!transfer) return;
    event.preventDefault();
    transfer.dropEffect = open() ? "copy" : "none";
    zone.classList.toggle("over", open());
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    const transfer = withFiles(event);
    if (!transfer) return;
    event.preventDefault();
    zone.classList.remove("over");
    if (open()) attempt(result, async () => select(await dropped(transfer)));
  });
}

export function startNotes() {
  onChosen("choose-files", "files", select);
  onChosen("choose-folder", "folder", select);
  acceptDrops();
  attempt(result, showLastImport);
  byId("encoding").addEventListener("change", look);
  byId("import").addEventListener("click", async () => {
    const open = openChoice();
    if (open) return open.focus();
    markUnsaved("import", true);
    await working(form, result, importNotes);
    markUnsaved("import", false);
  });
}
