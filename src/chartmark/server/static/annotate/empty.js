// What the screen says when it has no task to show.

import { h } from "../shared/dom.js";
import { explain } from "./messages.js";

const link = (href, words) => h("a", { class: "button primary", href }, words);
const card = (title, words, action) =>
  h("div", { class: "card" }, h("h1", {}, title), h("p", {}, words), action);

const NOTHING_LEFT = {
  passage: ["No passages are left", "Every passage has been confirmed, skipped or flagged."],
  note: ["No whole notes are left", "Every note has been confirmed, skipped or flagged."],
  pair: [
    "No pairs to ask about",
    "This queue asks about entities that are already marked, but whose links have not been checked.",
  ],
};

export function nothingToDo(project, rules, queue) {
  const setUp = link("/setup", "Go to Set up");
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
  return card(...NOTHING_LEFT[queue], link("/dashboard", "See the dashboard"));
}

export function failure(error, retry) {
  const action =
    error.status >= 400 && error.status < 500 && error.status !== 401
      ? link("/annotate", "Go to the queue")
      : h("button", { class: "primary", onclick: retry }, "Try again");
  return card("This could not be opened", explain(error), action);
}
