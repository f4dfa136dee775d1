// Showing one step at a time, how each stands, and the way on to annotating.

import { byId } from "../shared/dom.js";
import { count } from "../shared/words.js";
import { languageName } from "./choices.js";
import { state, unsaved, watch } from "./project.js";

const sections = [
  .../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-step]")),
];
/** @type {NodeListOf<HTMLButtonElement>} */
const starts = document.querySelectorAll("button.start");
/** @type {NodeListOf<HTMLAnchorElement>} */
const links = document.querySelectorAll(".steps li a");

function show() {
  const section = sections.find((s) => `#${s.dataset.step}` === location.hash) ?? sections[0];
  for (const other of sections) other.hidden = other !== section;
  for (const link of links) {
    link.ariaCurrent = link.hash === `#${section.dataset.step}` ? "step" : null;
  }
  scrollTo(0, 0);
  return section;
}

function missing() {
  if (unsaved.has("import")) return "Wait for the import to finish.";
  if (!state.notes) return "Add some notes first.";
  if (unsaved.has("labels")) return "Save your labels first.";
  return state.project.labels.entities.length ? "" : "Choose your labels first.";
}

function summarise() {
  const { labels, language, guidelines, terms, given_model: model } = state.project;
  const lists = Object.keys(terms).length;
  const steps = {
    notes: [state.notes && count(state.notes, "note"), "None yet"],
    language: [languageName(language)],
    labels: unsaved.has("labels")
      ? [null, "Not saved"]
      : [
          labels.entities.length &&
            count(labels.entities.length + labels.relations.length, "label"),
          "None yet",
        ],
    guidelines: [guidelines.trim() && "Written", "Optional"],
    "head-start": [
      [lists && count(lists, "term list"), model && "1 model"].filter(Boolean).join(", "),
      "Optional",
    ],
  };
  for (const [step, [done, otherwise]] of Object.entries(steps)) {
    byId(`${step}-state`).textContent = done ? `✓ ${done}` : `${otherwise}`;
    byId(`${step}-state`).classList.toggle("done", Boolean(done));
  }
  byId("missing").textContent = missing();
  for (const button of starts) button.disabled = Boolean(missing());
}

export function startSteps() {
  addEventListener("hashchange", () => show().querySelector("h1")?.focus());
  show();
  let leaving = false;
  // Guidelines typed a moment ago are still on their way to the disk.
  const leaveWhenSaved = () => leaving && !unsaved.size && location.assign("/annotate");
  for (const button of starts) {
    button.addEventListener("click", () => {
      leaving = true;
      if (unsaved.has("guidelines")) location.hash = "guidelines"; // Where a failure would show.
      leaveWhenSaved();
    });
  }
  watch(summarise);
  watch(leaveWhenSaved);
}
