// The list of notes to pick a whole one from.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { count } from "../shared/words.js";

const PAGE = 20;
const list = byId("notes");
const result = byId("notes-result");
let asked = 0;

/** @param {number} offset */
async function load(offset) {
  const id = byId("note-filter", HTMLInputElement).value.trim();
  const turn = ++asked;
  const notes = await api("GET /notes", { query: { id, offset, limit: PAGE + 1 } });
  if (turn !== asked) return;
  const rows = notes.slice(0, PAGE).map(row);
  list.replaceChildren(...[...list.children].slice(0, offset), ...rows);
  if (offset) rows[0]?.querySelector("a")?.focus();
  byId("more-notes").hidden = notes.length <= PAGE;
  result.replaceChildren(list.children.length ? "" : nothing(id));
}

/** @param {string} id */
function nothing(id) {
  if (id) return h("p", {}, "No note or patient has this id.");
  return h("p", {}, "There are no notes yet. ", h("a", { href: "/setup#notes" }, "Add some"), ".");
}

/** @param {Reply<"GET /notes">[number]} note */
function progress(note) {
  if (note.complete) return h("span", { class: "tag good" }, "Confirmed");
  const share = Math.max(1, Math.floor((100 * note.confirmed_words) / note.words));
  return note.confirmed_words > 0 && h("span", { class: "tag" }, `${share}% confirmed`);
}

/** @param {Reply<"GET /notes">[number]} note */
function row(note) {
  const facts = [note.patient && `patient ${note.patient}`, count(note.words, "word")].filter(
    Boolean,
  );
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("a", { href: `/annotate?${new URLSearchParams({ note: note.id })}` }, note.id),
      h("span", { class: "muted small" }, ` · ${facts.join(" · ")}`),
      h("div", { class: "opening small", dir: "auto" }, note.opening),
    ),
    progress(note),
  );
}

export function startNotes() {
  let timer = 0;
  byId("note-filter").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(result, () => load(0)), 200);
  });
  byId("more-notes").addEventListener("click", () =>
    attempt(result, () => load(list.children.length)),
  );
  attempt(result, () => load(0));
}
