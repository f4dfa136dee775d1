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
  const filters = Object.fromEntries(["author", "action", "note"].map((name) => [name, byId(name).value.trim()]));
  const turn = ++asked;
  const found = await api("GET", `/history?${new URLSearchParams({ ...filters, limit: PAGE, ...(before && { before }) })}`);
  if (turn !== asked) return;
  if (!before) {
    for (const name of ["author", "action"]) {
      draw(name, h("option", { value: "" }, "any"), found[`${name}s`].map((value) => h("option", { value, selected: value === filters[name] }, value)));
    }
    draw("events");
  }
  const line = (e) => h("tr", {}, [moments.format(new Date(e.time)), e.author, e.action, e.note, e.summary].map((text) => h("td", {}, text)));
  byId("events").append(...found.events.map(line));
  draw("history-result", !byId("events").children.length && h("p", { class: "muted" }, "No event matches."));
  oldest = found.events.at(-1)?.event;
  byId("more").hidden = found.events.length < PAGE;
}

async function erase() {
  const wanted = { [byId("erase-kind").value]: byId("erase-id").value.trim() };
  const { notes, models, similar } = await api("POST", "/erasures", { ...wanted, dry_run: true });
  const going = listed([count(notes, "note"), ...models.map((name) => `the ${name} model`)]);
  const said = [
    `This removes ${going}. It cannot be undone, and later imports leave the notes out.`,
    "On a large project, saving pauses for some seconds. The live model is then trained again.",
    similar.length > 0 && `These ids are alike, and stay: ${listed(similar)}.`,
  ];
  if (!(await ask(`Erase ${Object.entries(wanted)[0].join(" ")}?`, said.map((text) => text && h("p", {}, text)), ["Erase for good"]))) return;
  erased.replaceChildren(notice("", "Erasing…"));
  await api("POST", "/erasures", wanted);
  erased.replaceChildren(notice("good", `Erased ${going}. Backups, exports and downloads made earlier still hold the notes.`));
  byId("erase").reset();
  await load();
}

onSubmit("erase", erased, erase);
onSubmit("filter", result, () => load());
byId("filter").addEventListener("change", () => attempt(result, () => load()));
byId("more").addEventListener("click", () => attempt(result, () => load(oldest)));
byId("export").addEventListener("click", () => attempt(result, async () => save(await api("POST", "/exports/history", {}))));
attempt(result, () => load());
