// Settling two versions of a text, side by side.

import { api, hasStatus } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h, ticked } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { excerpt } from "../shared/figures.js";
import { completeSchema } from "../shared/labels.js";
import { must } from "../shared/must.js";
import { count, number } from "../shared/words.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { SchemaRecord } from "../shared/labels.js" */

/**
 * @typedef {Reply<"GET /disputes/{double}">} Dispute
 * @typedef {Sent<"PUT /disputes/{double}">["choices"][number]} Choice
 */

const [form, result] = [byId("dispute"), byId("dispute-result")];
/** @type {Set<number>} */
const postponed = new Set();
/** @type {Dispute | null} */
let dispute = null;

/**
 * Offsets count code points, so the text is cut as an array of them.
 * @param {string} text
 * @param {Dispute["first"]} version
 * @param {Map<string, string>} colours
 */
function version(text, { marks }, colours) {
  const points = [...text];
  const cuts = [
    ...new Set([0, points.length, ...marks.flatMap(({ start, end }) => [start, end])]),
  ].sort((a, b) => a - b);
  /** @param {number} start @param {number} place */
  const piece = (start, place) => {
    const end = cuts[place + 1];
    const [words, over] = [
      points.slice(start, end).join(""),
      marks.filter((m) => m.start <= start && end <= m.end),
    ];
    const names = over.filter((m) => m.end === end).map((m) => h("small", {}, m.label));
    return over.length
      ? h(
          "mark",
          { style: { "--colour": colours.get(must(over.at(-1)).label) ?? "#777777" } },
          words,
          names,
        )
      : words;
  };
  return h("div", { class: "version", dir: "auto", tabindex: 0 }, cuts.slice(0, -1).map(piece));
}

/** @param {Dispute["points"][number]} point @param {number} place */
function point({ layer, first, second }, place) {
  /** @param {Choice} value @param {Child[]} content */
  const choice = (value, ...content) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: `point-${place}`, value, required: true }),
      h("div", {}, content),
    );
  const nothing = layer === "relations" ? "No link" : "Not marked";
  /** @param {Choice} value @param {typeof first} reading */
  const reading = (value, { says, text }) =>
    choice(value, h("strong", {}, says || nothing), h("div", { class: "small" }, excerpt(text)));
  return h(
    "fieldset",
    { class: "point", "aria-label": `Difference ${place + 1}` },
    h(
      "div",
      { class: "sides" },
      reading("first", first),
      reading("second", second),
      first.says && second.says && choice("neither", "Neither"),
    ),
  );
}

/** What is chosen for each point. A link whose entity was dropped has no choice left. */
function choices() {
  const { points } = must(dispute);

  const chosen = points.map(
    (_, place) => /** @type {Choice | undefined} */ (ticked(form, `point-${place}`)),
  );
  /** @param {number} place */
  const dropped = (place) => {
    const choice = chosen[place];
    return choice && (choice === "neither" || !points[place][choice].says);
  };
  return points.map(({ needs }, place) => (needs.some(dropped) ? null : chosen[place]));
}

function hideMoot() {
  const points = form.querySelectorAll("fieldset");
  for (const [place, choice] of choices().entries())
    points[place].hidden = points[place].disabled = choice === null;
}

/** @param {Dispute} dispute @param {SchemaRecord} labels */
function drawDispute({ double, first, second, text, points, note, split }, labels) {
  const colours = new Map(
    completeSchema(labels).entities.map(({ name, colour }) => [name, colour]),
  );

  /** @param {Choice} side */
  const take = (side) => () => {
    for (const input of form.querySelectorAll("input"))
      if (input.value === side) input.checked = true;
    hideMoot();
  };
  const later = () =>
    attempt(result, async () => {
      postponed.add(double);
      await load();
      scrollTo(0, 0);
    });
  draw(
    "dispute",
    h(
      "p",
      { class: "small muted" },
      `${note}${split === "train" ? "" : `, a ${split} note`}: ${count(points.length, "difference")}. Choose what is right for each.`,
    ),
    h(
      "div",
      { class: "sides" },
      h("h3", {}, first.author),
      h("h3", {}, second.author),
      h("span"),
      version(text, first, colours),
      version(text, second, colours),
    ),
    points.map(point),
    h(
      "footer",
      {},
      h("button", { class: "primary" }, "Settle"),
      h("button", { type: "button", onclick: take("first") }, `All as ${first.author}`),
      h("button", { type: "button", onclick: take("second") }, `All as ${second.author}`),
      h("button", { type: "button", class: "quiet", onclick: later }, "Later"),
    ),
  );
}

/** @param {number} waiting */
async function stopWaiting(waiting) {
  const what = `${count(waiting, "text")} will be used as one person annotated them, and add nothing to the agreement.`;
  if (await ask("Stop waiting for second versions?", [h("p", {}, what)], ["Use them"]))
    await api("DELETE /disputes/waiting").then(load);
}

async function load() {
  const [{ disputed, waiting, agreed, settled }, project] = await Promise.all([
    api("GET /disputes"),
    api("GET /project"),
  ]);
  if (disputed.every((double) => postponed.has(double))) postponed.clear();
  const next = disputed.find((double) => !postponed.has(double));
  const stop = h(
    "button",
    { class: "quiet", onclick: () => attempt(result, () => stopWaiting(waiting)) },
    "Stop waiting",
  );
  const idle = [
    "With two or more ",
    h("a", { href: "/team" }, "accounts"),
    ", some texts are annotated twice, and their differences come here.",
  ];
  draw(
    "disputes",
    disputed.length + waiting + agreed + settled
      ? h(
          "p",
          {},
          h("strong", {}, `${number(disputed.length)} to settle.`),
          ` ${number(settled)} settled, and ${number(agreed)} agreed in full.`,
          waiting > 0 && [` ${count(waiting, "waits", "wait")} for a second annotator. `, stop],
        )
      : h("p", { class: "muted" }, idle),
  );
  result.replaceChildren();
  draw("settled");
  dispute = next ? await api("GET /disputes/{double}", { path: { double: next } }) : null;
  if (dispute) drawDispute(dispute, project.labels);
  else form.replaceChildren();
}

export function startDisputes() {
  form.addEventListener("change", hideMoot);
  onSubmit("dispute", result, async () => {
    const { double, schema_revision, note } = must(dispute);
    try {
      await api("PUT /disputes/{double}", {
        path: { double },
        body: { choices: choices().map((choice) => choice ?? "neither"), schema_revision },
      });
    } catch (error) {
      if (hasStatus(error, 409)) await load();
      result.scrollIntoView({ block: "center" });
      throw error;
    }
    await load();
    scrollTo(0, 0);
    draw(
      "settled",
      notice(
        "good",
        "Settled. If both were wrong somewhere, ",
        h("a", { href: `/annotate?${new URLSearchParams({ note })}` }, `correct note ${note}`),
        ".",
      ),
    );
  });
  attempt(result, load);
}
