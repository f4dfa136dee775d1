// Undoing the latest import.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";
import { must } from "../shared/must.js";
import { count, listed, when } from "../shared/words.js";
import { reload } from "./project.js";

/** @typedef {NonNullable<Reply<"GET /import">>} LastImport */

const result = byId("import-result");

/** @param {LastImport} import */
function brought({ notes, annotated }) {
  return listed([
    ...(notes ? [count(notes, "note")] : []),
    ...(annotated ? [`annotations for ${count(annotated, "note")} that you had`] : []),
  ]);
}

/** @param {LastImport} last */
async function undo(last) {
  const what = `This removes ${brought(last)}, and any labels that came with them. You can import them again.`;
  const content = [
    h("p", {}, what),
    last.final_model && h("p", {}, "The final model has learned from them, so it goes too."),
  ];
  if (!(await ask("Undo the last import?", content, ["Undo the import"]))) return;
  await api("DELETE /import", { query: { number: last.number } });
  result.replaceChildren(notice("good", `Removed ${brought(last)}.`));
  await Promise.all([reload(), showLastImport()]);
}

export async function showLastImport() {
  const last = await api("GET /import");
  const onclick = () => attempt(result, () => undo(must(last)));
  draw(
    "last-import",
    last &&
      !last.worked_on && [
        `The last import, ${when(last.time)}, brought ${brought(last)}. `,
        h("button", { class: "quiet", onclick }, "Undo this import"),
      ],
  );
}
