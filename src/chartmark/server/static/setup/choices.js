// The settings that are saved as they change: language, sentence distance, strategy and guidelines.

import { byId, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { choose, markUnsaved, state } from "./project.js";

const LANGUAGES =
  "ar ca cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv tr uk vi zh".split(" ");
const DISTANCES = ["In the same sentence", "In the same sentence or the next (usual)"];
const names = new Intl.DisplayNames("en", { type: "language" });
let saving = Promise.resolve();

export function languageName(code) {
  if (code === "und") return "Another language";
  try {
    return names.of(code.replaceAll("_", "-"));
  } catch {
    return code;
  }
}

/** One save at a time, so that an older value never lands after a newer one. */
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

function offer(select, name, values, title, parse) {
  const current = state.project[name];
  select.append(
    ...[...new Set([...values, current])].map((v) =>
      h("option", { value: v, selected: v === current }, title(v)),
    ),
  );
  select.addEventListener("change", () => save(name, parse(select.value)));
}

function startGuidelines() {
  const box = byId("guidelines-text");
  const saveNow = () => {
    const text = box.value;
    clearTimeout(timer);
    save("guidelines", text, () => markUnsaved("guidelines", box.value !== text));
  };
  let timer;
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
  offer(byId("language-choice"), "language", [...languages, "und"], languageName, String);
  offer(
    byId("distance"),
    "distance",
    [0, 1, 2, 3, 4],
    (n) => DISTANCES[n] ?? `Up to ${n} sentences later`,
    Number,
  );
  offer(
    byId("strategy"),
    "strategy",
    state.project.strategies,
    (name) => (name === "auto" ? "auto (recommended)" : name),
    String,
  );
  startGuidelines();
}
