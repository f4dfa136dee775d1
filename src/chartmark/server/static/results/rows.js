// Browsing the findings, and sending a wrong one back to the queue.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { completeSchema } from "../shared/labels.js";
import { count } from "../shared/words.js";

/** @typedef {Reply<"GET /results/rows">["rows"][number]} Finding */

const place = byId("rows-result");
/** @type {unknown[]} */
const QUIET = [null, "no", "none", "not assessed"];
let deniable = true;

/** @param {string | null} text */
const small = (text) => text && h("div", { class: "muted small" }, text);
/** @param {Finding} row @param {string} text */
const noteLink = (row, text) =>
  h("a", { href: `/annotate?${new URLSearchParams({ note: row.note })}` }, text);

/**
 * The links and attributes: the columns that depend on the schema, and say something here.
 * @param {Finding} row
 */
function details(row) {
  const names = Object.keys(row);
  return names
    .slice(names.indexOf("code") + 1, names.indexOf("section"))
    .filter((name) => !QUIET.includes(row[name]) && row[name] !== "yes")
    .map((name) =>
      h(
        "div",
        {},
        h("span", { class: "muted small" }, `${name.replaceAll("_", " ")} `),
        `${row[name]}`,
      ),
    );
}

/** @param {Finding} finding */
function highlighted({ snippet, text }) {
  const at = snippet.indexOf(text);
  return at < 0
    ? snippet
    : [snippet.slice(0, at), h("mark", {}, text), snippet.slice(at + text.length)];
}

/** @param {Finding} row */
function correction(row) {
  if (row.source === "confirmed") return noteLink(row, "Open note");
  const sendBack = async () => {
    const { tasks } = await api("POST /results/wrong", {
      body: { note: row.note, start: row.start },
    });
    const queued = h("a", { href: `/annotate?task=${tasks[0]}` }, "In the queue");
    const link = tasks.length ? queued : noteLink(row, "Open note");
    button.replaceWith(link);
    link.focus();
  };
  const button = h(
    "button",
    { title: "Send its passage to the queue", onclick: () => attempt(place, sendBack) },
    "Wrong",
  );
  return button;
}

/** @param {Finding} row */
function line(row) {
  const concept = [row.concept, row.group].filter(
    (x) => x && x.toLowerCase() !== row.text.toLowerCase(),
  );
  const doubted = deniable && row.assertion && row.assertion !== "affirmed";
  const cells = [
    [row.note, small(row.patient), small(row.date)],
    [
      h("strong", {}, row.text),
      small([row.label, ...concept].join(" · ")),
      doubted && h("span", { class: "tag caution" }, row.assertion),
    ],
    details(row),
    [small(row.section), highlighted(row)],
    [
      h("span", { class: `tag ${row.source === "confirmed" ? "good" : ""}` }, row.source),
      row.confidence !== null && small(`${Math.round(100 * row.confidence)}% sure`),
    ],
    correction(row),
  ];
  return h(
    "tr",
    {},
    cells.map((content) => h("td", {}, content)),
  );
}

let asked = 0;

/** With no attributes every row is "not assessed", which is said once and not on each. */
export async function startRows() {
  deniable = completeSchema((await api("GET /project")).labels).attributes.length > 0;
  byId("undenied").hidden = deniable;
}

/** @param {number} offset */
export async function showRows(offset = 0) {
  const turn = ++asked;
  const query = {
    q: byId("query", HTMLInputElement).value,
    unsure_first: byId("unsure", HTMLInputElement).checked,
    offset,
  };
  const { total, rows } = await api("GET /results/rows", { query });
  if (turn !== asked) return;
  place.replaceChildren();
  byId("rows")[offset ? "append" : "replaceChildren"](...rows.map(line));
  byId("total").textContent = count(total, "finding");
  byId("more").hidden = offset + rows.length >= total;
}

let timer = 0;
byId("filter").addEventListener("submit", (event) => event.preventDefault());
byId("filter").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => attempt(place, showRows), 200);
});
byId("more").addEventListener("click", () =>
  attempt(place, () => showRows(byId("rows").children.length)),
);
