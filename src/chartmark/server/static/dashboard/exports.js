// Saving the corpus and the model as files.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt, lossReport, notice } from "../shared/feedback.js";
import { save, saveModel } from "../shared/saving.js";
import { count } from "../shared/words.js";

/** @type {Record<string, string>} */
const TITLES = {
  jsonl: "JSONL (keeps everything)",
  brat: "brat",
  ddi: "DDI XML",
  pubtator: "PubTator",
  conll: "CoNLL",
  text: "Plain text (notes only)",
  csv: "CSV (notes only)",
  xlsx: "Excel (notes only)",
  parquet: "Parquet (notes only)",
  bioc: "BioC XML",
  "bioc-json": "BioC JSON",
  xmi: "INCEpTION (XMI)",
  "label-studio": "Label Studio",
  prodigy: "Prodigy",
  tables: "Tables of confirmed work",
  omop: "OMOP NOTE_NLP of confirmed work",
};
const result = byId("export-result");
let busy = false;

async function corpus() {
  const file = await api("POST /exports/corpus", {
    body: { format: byId("format", HTMLSelectElement).value },
  });
  if (!file.notes) {
    await api("DELETE /exports/{id}", { path: { id: file.id } });
    const why =
      "Nothing was exported: no note is ready for this format. JSONL keeps partly confirmed notes too.";
    return [notice("error", why), lossReport(file.loss) ?? ""];
  }
  save(file);
  const loss = lossReport(file.loss);
  return [
    notice(
      "good",
      `Exported ${count(file.notes, "note")} as ${file.name}.`,
      !loss && " Nothing was left out.",
    ),
    loss ?? "",
  ];
}

/** @param {() => Promise<(Node | string)[]>} action */
async function run(action) {
  if (busy) return;
  busy = true;
  result.replaceChildren(notice("good", "Preparing the file…"));
  await attempt(result, async () => result.replaceChildren(...(await action())));
  result.scrollIntoView({ block: "nearest" });
  busy = false;
}

export function startExports() {
  byId("export").addEventListener("submit", (event) => {
    event.preventDefault();
    run(corpus);
  });
  byId("export-model").addEventListener("click", () => run(saveModel));
  attempt(result, async () => {
    const names = await api("GET /formats");
    byId("format").append(
      ...names.map((name) => h("option", { value: name }, TITLES[name] ?? name)),
    );
  });
}
