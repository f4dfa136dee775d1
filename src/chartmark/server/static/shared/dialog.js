// Asking before acting.

import { h } from "./dom.js";
import { must } from "./must.js";

/** @import { Child } from "./dom.js" */

/**
 * Resolves to the answer that was pressed, or to "" on Cancel or Escape. The last is the main one.
 * @param {string} title
 * @param {Child} content
 * @param {string[]} answers
 * @returns {Promise<string>}
 */
export function ask(title, content, answers) {
  /** @param {string} answer */
  const button = (answer) =>
    h("button", { value: answer, class: answer === answers.at(-1) && "primary" }, answer);
  const cancel = h("button", { type: "button", onclick: () => dialog.close("") }, "Cancel");
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title" },
    h(
      "form",
      { method: "dialog" },
      h("h2", { id: "dialog-title" }, title),
      content,
      h("footer", {}, cancel, answers.map(button)),
    ),
  );
  must(document.querySelector("main")).append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
