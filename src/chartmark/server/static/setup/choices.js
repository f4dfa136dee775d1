// The settings that are saved as they change: language, sentence distance, strategy and guidelines.

import { byId, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { choose, markUnsaved, state } from "./project.js";

/** @import { Project } from "../shared/labels.js" */

const LANGUAGES =
  "ar ca cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv tr uk vi zh".split(" ");
const DISTANCES = ["In the same sentence", "In the same sentence or the next (usual)"];
const names = new Intl.DisplayNames("en", { type: "language" });
/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** @param {string} code */
export function languageName(code) {
  if (code === "und") return "Another language";
  try {
    return names.of(code.replaceAll("_", "-")) ?? code;
  } catch {
    return code;
  }
}

/**
 * One save at a time, so that an older value never lands after a newer one.
 * @template {"language" | "distance" | "strategy" | "guidelines"} Name
 * @param {Name} name
 * @param {Project[Name]} value
 * @param {() => void} after
 */
function save(name, value, after = () => {}) {
  const place = byId(`${name}-saved`);
  saving = saving.then(() =>
    attempt(place, async () => {
      await choose({ [name]: value });
      place.textContent = "Saved";
      after();
    }),
  );
}

/**
 * @template {"language" | "distance" | "strategy" | "guidelines"} Name
 * @param {string} id
 * @param {Name} name
 * @param {Project[Name][]} values
 * @param {(value: Project[Name]) => string} title
 * @param {(text: string) => Project[Name]} parse
 */
function offer(id, name, values, title, parse) {
  const select = byId(id, HTMLSelectElement);
  const current = state.project[name];
  select.append(
    ...[...new Set([...values, current])].map((v) =>
      h("option", { value: v, selected: v === current }, title(v)),
    ),
  );
  select.addEventListener("change", () => save(name, parse(select.value)));
}

function startGuidelines() {
  const box = byId("guidelines-text", HTMLTextAreaElement);
  const saveNow = () => {
    const text = box.value;
    clearTimeout(timer);
    save("guidelines", text, () => markUnsaved("guidelines", box.value !== text));
  };
  let timer = 0;
  box.value = state.project.guidelines;
  box.addEventListener("change", saveNow);
  box.addEventListener("input", () => {
    markUnsaved("guidelines", true);
    byId("guidelines-saved").textContent = "Saving…";
    clearTimeout(timer);
    timer = setTimeout(saveNow, 800);
  });
}

export function startChoices() {
  const languages = LANGUAGES.toSorted((a, b) => languageName(a).localeCompare(languageName(b)));
  offer("language-choice", "language", [...languages, "und"], languageName, String);
  offer(
    "distance",
    "distance",
    [0, 1, 2, 3, 4],
    (n) => DISTANCES[n] ?? `Up to ${n} sentences later`,
    Number,
  );
  offer(
    "strategy",
    "strategy",
    state.project.strategies,
    (name) => (name === "auto" ? "auto (recommended)" : name),
    String,
  );
  startGuidelines();
}
