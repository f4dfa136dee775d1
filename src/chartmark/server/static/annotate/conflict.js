// Showing two versions of a note, and asking which to keep.

import { h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { onlyIn } from "./compare.js";
import { ask } from "./dialogs.js";
import { describe } from "./wording.js";

/** @import { Editor } from "./editor.js" */
/** @import { Markup } from "./markup.js" */

/** @typedef {"mine" | "theirs" | "both"} Version */

/** @param {Editor} editor @param {Markup} mine @param {Markup} theirs */
export async function chooseVersion(editor, mine, theirs) {
  /** @param {string} title @param {Markup} a @param {Markup} b @param {HTMLElement} button */
  const side = (title, a, b, button) => {
    const lines = onlyIn(a, b, editor.rules).map(({ item }) =>
      h("li", {}, describe(editor, item, a)),
    );
    return h(
      "section",
      { class: "version" },
      h("h3", {}, title),
      h("ul", {}, lines.length ? lines : h("li", { class: "muted" }, "Nothing")),
      button,
    );
  };
  /** @param {(version: Version) => void} close */
  const build = (close) => [
    // The heading takes the focus, so that an Enter meant for the passage chooses nothing.
    h("h2", { tabindex: -1, autofocus: true }, "This note was also changed somewhere else"),
    h(
      "p",
      { class: "muted" },
      "Perhaps in another tab, or by a change of labels. The two versions differ like this:",
    ),
    h(
      "div",
      { class: "columns" },
      side(
        "Only here",
        mine,
        theirs,
        h("button", { onclick: () => close("mine") }, "Keep this version"),
      ),
      side(
        "Only in the saved version",
        theirs,
        mine,
        h("button", { onclick: () => close("theirs") }, "Use the saved version"),
      ),
    ),
    h(
      "p",
      { class: "buttons" },
      h("button", { class: "primary", onclick: () => close("both") }, "Keep the changes from both"),
    ),
  ];
  return must(
    await ask({ class: "conflict", "aria-label": "Two versions" }, build, { dismissable: false }),
  );
}
