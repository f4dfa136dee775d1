// Settling two versions of a text, side by side.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { excerpt } from "../shared/figures.js";
import { completeSchema } from "../shared/labels.js";
import { count, number } from "../shared/words.js";

const [form, result] = [byId("dispute"), byId("dispute-result")];
const postponed = new Set();
let dispute;

/** Offsets count code points, so the text is cut as an array of them. */
function version(text, { marks }, colours) {
  const points = [...text];
  const cuts = [
    ...new Set([0, points.length, ...marks.flatMap(({ start, end }) => [start, end])]),
  ].sort((a, b) => a - b);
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
          { style: { "--colour": colours.get(over.at(-1).label) ?? "#777777" } },
          words,
          names,
        )
      : words;
  };
  return h("div", { class: "version", dir: "auto", tabindex: 0 }, cuts.slice(0, -1).map(piece));
}

function point({ layer, first, second }, place) {
  const choice = (value, ...content) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: `point-${place}`, value, required: true }),
      h("div", {}, content),
    );
  const nothing = layer === "relations" ? "No link" : "Not marked";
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
  const chosen = dispute.points.map(
    (_, place) => form.querySelector(`[name=point-${place}]:checked`)?.value,
  );
  const dropped = (place) => chosen[place] && !dispute.points[place][chosen[place]]?.says;
  return dispute.points.map(({ needs }, place) => (needs.some(dropped) ? null : chosen[place]));
}

function hideMoot() {
  const points = form.querySelectorAll(".point");
  choices().forEach(
    (choice, place) => (points[place].hidden = points[place].disabled = choice === null),
  );
}

function drawDispute(labels) {
  const colours = new Map(
    completeSchema(labels).entities.map(({ name, colour }) => [name, colour]),
  );
  const { first, second, text, points, note, split } = dispute;
  const take = (side) => () => {
    for (const input of form.querySelectorAll(`[value=${side}]`)) input.checked = true;
    hideMoot();
  };
  const later = () =>
    attempt(result, () => (postponed.add(dispute.double), load().then(() => scrollTo(0, 0))));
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

async function stopWaiting(waiting) {
  const what = `${count(waiting, "text")} will be used as one person annotated them, and add nothing to the agreement.`;
  if (await ask("Stop waiting for second versions?", [h("p", {}, what)], ["Use them"]))
    await api("DELETE", "/disputes/waiting").then(load);
}

async function load() {
  const [{ disputed, waiting, agreed, settled }, project] = await Promise.all([
    api("GET", "/disputes"),
    api("GET", "/project"),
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
  dispute = next && (await api("GET", `/disputes/${next}`));
  if (dispute) drawDispute(project.labels);
  else form.replaceChildren();
}

export function startDisputes() {
  form.addEventListener("change", hideMoot);
  onSubmit("dispute", result, async () => {
    const { double, schema_revision, note } = dispute;
    try {
      await api("PUT", `/disputes/${double}`, {
        choices: choices().map((choice) => choice ?? "neither"),
        schema_revision,
      });
    } catch (error) {
      if (error.status === 409) await load();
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
