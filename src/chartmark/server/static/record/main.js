// The Record page: the history, and erasing a patient.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { save } from "../shared/saving.js";
import { count, listed } from "../shared/words.js";

const PAGE = 50;
const [result, erased] = [byId("history-result"), byId("erase-result")];
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });
/** @type {number | undefined} */
let oldest;
let asked = 0;

/** @param {number} [before] */
async function load(before) {
  const filters = {
    author: byId("author", HTMLSelectElement).value.trim(),
    action: byId("action", HTMLSelectElement).value.trim(),
    note: byId("note", HTMLInputElement).value.trim(),
  };
  const turn = ++asked;
  const found = await api("GET /history", { query: { ...filters, limit: PAGE, before } });
  if (turn !== asked) return;
  if (!before) {
    for (const name of /** @type {const} */ (["author", "action"])) {
      draw(
        name,
        h("option", { value: "" }, "any"),
        found[`${name}s`].map((value) =>
          h("option", { value, selected: value === filters[name] }, value),
        ),
      );
    }
    draw("events");
  }
  /** @param {Reply<"GET /history">["events"][number]} e */
  const line = (e) =>
    h(
      "tr",
      {},
      [moments.format(new Date(e.time)), e.author, e.action, e.note, e.summary].map((text) =>
        h("td", {}, text),
      ),
    );
  byId("events").append(...found.events.map(line));
  draw(
    "history-result",
    !byId("events").children.length && h("p", { class: "muted" }, "No event matches."),
  );
  oldest = found.events.at(-1)?.event;
  byId("more").hidden = found.events.length < PAGE;
}

async function erase() {
  const kind = byId("erase-kind", HTMLSelectElement).value;
  const erasedId = byId("erase-id", HTMLInputElement).value.trim();
  const wanted = kind === "patient" ? { patient: erasedId } : { note: erasedId };
  const found = await api("POST /erasures", { body: { ...wanted, dry_run: true } });
  /** @param {Reply<"POST /erasures">} erased */
  const going = ({ notes, models }) =>
    listed([count(notes, "note"), ...models.map((name) => `the ${name} model`)]);
  const boxes = found.also.map((id) =>
    h("input", { type: "checkbox", checked: true, value: id, onchange: recount }),
  );
  const chosen = () => ({
    ...wanted,
    keep: boxes.filter((box) => !box.checked).map((box) => box.value),
  });
  const total = h("span", {}, going(found));
  async function recount() {
    total.textContent = going(
      await api("POST /erasures", { body: { ...chosen(), dry_run: true } }),
    );
  }
  const said = [
    h(
      "p",
      {},
      "This removes ",
      total,
      ". It cannot be undone, and later imports leave the notes out.",
    ),
    boxes.length > 0 &&
      h(
        "p",
        {},
        "These look like the same patient, by their id or their notes. Untick anybody else:",
      ),
    ...boxes.map((box) => h("p", {}, h("label", {}, box, ` Erase ${box.value} too`))),
    found.similar.length > 0 &&
      h("p", {}, `These share a note with the patient, and stay: ${listed(found.similar)}.`),
    h(
      "p",
      {},
      "On a large project, saving pauses for some seconds. The live model is then trained again.",
    ),
  ];
  if (!(await ask(`Erase ${kind} ${erasedId}?`, said, ["Erase for good"]))) return;
  erased.replaceChildren(notice("", "Erasing…"));
  const gone = going(await api("POST /erasures", { body: chosen() }));
  erased.replaceChildren(
    notice(
      "good",
      `Erased ${gone}. Backups, exports and downloads made earlier still hold the notes.`,
    ),
  );
  byId("erase", HTMLFormElement).reset();
  await load();
}

onSubmit("erase", erased, erase);
onSubmit("filter", result, () => load());
byId("filter").addEventListener("change", () => attempt(result, () => load()));
byId("more").addEventListener("click", () => attempt(result, () => load(oldest)));
byId("export").addEventListener("click", () =>
  attempt(result, async () => save(await api("POST /exports/history", { body: {} }))),
);
attempt(result, () => load());
