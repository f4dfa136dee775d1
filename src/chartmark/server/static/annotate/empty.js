// What the screen says when it has no task to show.

import { h } from "../shared/dom.js";
import { may } from "../shared/person.js";
import { explain } from "./messages.js";

/** @import { ApiError } from "../shared/api.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Project } from "../shared/labels.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Queue } from "./tasks.js" */

/** @param {string} href @param {string} words */
const link = (href, words) => h("a", { class: "button primary", href }, words);
/** @param {string} title @param {string} words @param {Child} action */
const card = (title, words, action) =>
  h("div", { class: "card" }, h("h1", {}, title), h("p", {}, words), action);

/** @type {Record<Queue, [title: string, words: string]>} */
const NOTHING_LEFT = {
  passage: [
    "No passages are left",
    "Every passage has been confirmed, skipped or flagged, or is with a colleague.",
  ],
  note: [
    "No whole notes are left",
    "Every note has been confirmed, skipped or flagged, or is with a colleague.",
  ],
  test: [
    "No test notes are left",
    "Every one has been confirmed, skipped or flagged, or is with a colleague.",
  ],
  sample: ["The sample is finished", "Score it, or draw more notes for a narrower interval."],
  mistake: ["No likely mistakes are left", "Look for more once there is new work."],
  pair: [
    "No pairs to ask about",
    "Confirming a passage settles its links too. Pairs come here when entities are marked but their links are not: after you add a type of link, or import entities alone.",
  ],
};

/** @param {Project} project @param {Rules} rules @param {Queue} queue */
export function nothingToDo(project, rules, queue) {
  const setUp = may("admin") && link("/setup", "Go to Set up");
  if (!project.has_notes)
    return card("There are no notes yet", "Add your notes, and they will appear here.", setUp);
  if (!rules.entities.length)
    return card(
      "There are no labels yet",
      "Choose what to mark, from a template or on your own.",
      setUp,
    );
  if (queue === "pair" && !rules.relations.length) {
    return card(
      "There are no types of link yet",
      "Add one, and this queue will ask which entities go together.",
      setUp,
    );
  }
  if (queue === "pair")
    return card(...NOTHING_LEFT.pair, link("/annotate?queue=passage", "Go to Passages"));
  const scores = may("reviewer") && ["test", "sample"].includes(queue);
  const onward = scores
    ? link("/scores", "See the scores")
    : link("/dashboard", "See the dashboard");
  return card(...NOTHING_LEFT[queue], onward);
}

export function gone() {
  const why = "It was erased, or its import was undone or corrected.";
  return card("This note is no longer here", why, link("/annotate", "Go to the queue"));
}

/** @param {ApiError} error @param {() => unknown} retry */
export function failure(error, retry) {
  const action =
    error.status >= 400 && error.status < 500 && error.status !== 401
      ? link("/annotate", "Go to the queue")
      : h("button", { class: "primary", onclick: retry }, "Try again");
  return card("This could not be opened", explain(error), action);
}
