// Searching the notes, and sending passages to the queue.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";
import { count } from "../shared/words.js";

/** @typedef {Reply<"GET /search">[number]} Hit */

const PAGE = 50;
const MOST_PLACES = 200;
const CONTEXT = 150;
const result = byId("search-result");
/** @type {{query: string, hits: Hit[], more: boolean}} */
let shown = { query: "", hits: [], more: false };
let asked = 0;

/** @param {Hit} hit */
const waiting = (hit) => !hit.confirmed && !hit.queued;

/**
 * Show the query's hits after those given. It goes in the address, so that Back brings it again.
 * @param {string} query
 * @param {Hit[]} earlier
 */
async function search(query, earlier = []) {
  const turn = ++asked;
  history.replaceState(
    null,
    "",
    query ? `?${new URLSearchParams({ q: query })}` : location.pathname,
  );
  const page = { q: query, limit: PAGE + 1, offset: earlier.length };
  const hits = query ? await api("GET /search", { query: page }) : [];
  if (turn !== asked) return;
  shown = { query, hits: [...earlier, ...hits.slice(0, PAGE)], more: hits.length > PAGE };
  result.replaceChildren();
  draw();
}

/** @param {Hit[]} hits */
async function queue(hits) {
  const tasks = [];
  for (let first = 0; first < hits.length; first += MOST_PLACES) {
    const places = hits
      .slice(first, first + MOST_PLACES)
      .map(({ note, start }) => ({ note, start }));
    tasks.push(
      ...(await api("POST /search/queue", { body: { places, query: shown.query } })).tasks,
    );
  }
  for (const hit of hits) hit.queued = true;
  const link = h(
    "a",
    { href: tasks.length ? `/annotate?task=${tasks[0]}` : "/annotate" },
    "Annotate now",
  );
  result.replaceChildren(
    notice("good", `${count(tasks.length, "passage")} sent to the front of your queue. `, link),
  );
  draw();
  // The pressed button is gone, so the keyboard carries on from the next one.
  const rows = [...byId("hits").children].slice(shown.hits.indexOf(hits[hits.length - 1]));
  (rows.map((row) => row.querySelector("button")).find(Boolean) ?? link).focus();
}

/** @param {typeof shown} found */
function summary({ query, hits, more }) {
  if (!hits.length) return `No passage holds “${query}”. Try fewer words, or the start of one.`;
  return `${more ? "The first " : ""}${count(hits.length, "passage")}`;
}

function draw() {
  const open = shown.hits.filter(waiting).length;
  byId("found").hidden = !shown.query;
  byId("found-count").textContent = summary(shown);
  byId("queue-all").hidden = open < 2;
  byId("queue-all").textContent = `Send all to the queue (${open})`;
  byId("more-hits").hidden = !shown.more;
  byId("hits").replaceChildren(...shown.hits.map(row));
}

/** @param {Hit} hit @param {number} place */
function row(hit, place) {
  /** @param {string} text */
  const cut = (text) => ([...text].length >= CONTEXT ? "…" : "");
  const id = `hit-${place}`;
  const onclick = () => attempt(result, () => queue([hit]));
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h(
        "div",
        { id, dir: "auto" },
        cut(hit.before),
        hit.before,
        h("mark", {}, hit.match),
        hit.after,
        cut(hit.after),
      ),
      h(
        "a",
        { class: "small", href: `/annotate?${new URLSearchParams({ note: hit.note })}` },
        `Note ${hit.note}`,
      ),
    ),
    waiting(hit)
      ? h("button", { onclick, "aria-describedby": id }, "Send to queue")
      : h("span", { class: "tag good" }, hit.confirmed ? "Confirmed" : "In the queue"),
  );
}

export function startHits() {
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(result, () => search(byId("query", HTMLInputElement).value.trim()));
  });
  byId("more-hits").addEventListener("click", () =>
    attempt(result, () => search(shown.query, shown.hits)),
  );
  const query = new URLSearchParams(location.search).get("q");
  if (query) {
    byId("query", HTMLInputElement).value = query;
    attempt(result, () => search(query));
  }
  byId("queue-all").addEventListener("click", () =>
    attempt(result, () => queue(shown.hits.filter(waiting))),
  );
}
