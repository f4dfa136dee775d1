// Searching the notes, and sending passages to the queue.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";
import { count } from "../shared/words.js";

const LIMIT = 50;
const CONTEXT = 150;
const result = byId("search-result");
let shown = { query: "", hits: [] };
let asked = 0;

const waiting = (hit) => !hit.confirmed && !hit.queued;

async function search() {
  const query = byId("query").value.trim();
  const turn = ++asked;
  const hits = query ? await api("GET", `/search?${new URLSearchParams({ q: query, limit: LIMIT })}`) : [];
  if (turn !== asked) return;
  shown = { query, hits };
  result.replaceChildren();
  draw();
}

async function queue(hits) {
  const places = hits.map(({ note, start }) => ({ note, start }));
  const { added } = await api("POST", "/search/queue", { places, query: shown.query });
  for (const hit of hits) hit.queued = true;
  const link = h("a", { href: "/annotate?queue=passage" }, "Annotate now");
  result.replaceChildren(notice("good", `${count(added, "passage")} sent to the front of your queue. `, link));
  draw();
  // The pressed button is gone, so the keyboard carries on from the next one.
  const rows = [...byId("hits").children].slice(shown.hits.indexOf(hits.at(-1)));
  (rows.map((row) => row.querySelector("button")).find(Boolean) ?? link).focus();
}

function summary({ query, hits }) {
  if (!hits.length) return `No passage holds “${query}”. Try fewer words, or the start of one.`;
  return hits.length === LIMIT ? `The first ${LIMIT} passages` : count(hits.length, "passage");
}

function draw() {
  const open = shown.hits.filter(waiting).length;
  byId("found").hidden = !shown.query;
  byId("found-count").textContent = summary(shown);
  byId("queue-all").hidden = open < 2;
  byId("queue-all").textContent = `Send all to the queue (${open})`;
  byId("hits").replaceChildren(...shown.hits.map(row));
}

function row(hit, place) {
  const cut = (text) => ([...text].length >= CONTEXT ? "…" : "");
  const id = `hit-${place}`;
  const onclick = () => attempt(result, () => queue([hit]));
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("div", { id, dir: "auto" }, cut(hit.before), hit.before, h("mark", {}, hit.match), hit.after, cut(hit.after)),
      h("a", { class: "small", href: `/annotate?${new URLSearchParams({ note: hit.note })}` }, `Note ${hit.note}`),
    ),
    waiting(hit)
      ? h("button", { onclick, "aria-describedby": id }, "Send to queue")
      : h("span", { class: "tag good" }, hit.confirmed ? "Confirmed" : "In the queue"),
  );
}

export function startHits() {
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(result, search);
  });
  byId("queue-all").addEventListener("click", () => attempt(result, () => queue(shown.hits.filter(waiting))));
}
