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
let [oldest, asked] = [null, 0];

async function load(before) {
  const filters = Object.fromEntries(
    ["author", "action", "note"].map((name) => [name, byId(name).value.trim()]),
  );
  const turn = ++asked;
  const found = await api(
    "GET",
    `/history?${new URLSearchParams({ ...filters, limit: PAGE, ...(before && { before }) })}`,
  );
  if (turn !== asked) return;
  if (!before) {
    for (const name of ["author", "action"]) {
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
  const wanted = { [byId("erase-kind").value]: byId("erase-id").value.trim() };
  const found = await api("POST", "/erasures", { ...wanted, dry_run: true });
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
    total.textContent = going(await api("POST", "/erasures", { ...chosen(), dry_run: true }));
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
  if (!(await ask(`Erase ${Object.entries(wanted)[0].join(" ")}?`, said, ["Erase for good"])))
    return;
  erased.replaceChildren(notice("", "Erasing…"));
  const gone = going(await api("POST", "/erasures", chosen()));
  erased.replaceChildren(
    notice(
      "good",
      `Erased ${gone}. Backups, exports and downloads made earlier still hold the notes.`,
    ),
  );
  byId("erase").reset();
  await load();
}

onSubmit("erase", erased, erase);
onSubmit("filter", result, () => load());
byId("filter").addEventListener("change", () => attempt(result, () => load()));
byId("more").addEventListener("click", () => attempt(result, () => load(oldest)));
byId("export").addEventListener("click", () =>
  attempt(result, async () => save(await api("POST", "/exports/history", {}))),
);
attempt(result, () => load());
