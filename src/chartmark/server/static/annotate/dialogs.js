// Modal dialogs.

import { h } from "../shared/dom.js";

/** @import { Attributes, Child } from "../shared/dom.js" */

/**
 * Show what `build(close)` gives, and resolve to the value that `close` is called with.
 * @template T
 * @param {Attributes} attributes
 * @param {(close: (value?: T) => void) => Child} build
 * @param {{dismissable?: boolean}} options
 * @returns {Promise<T | undefined>}
 */
export function ask(attributes, build, { dismissable = true } = {}) {
  return new Promise((resolve) => {
    const dialog = h("dialog", attributes);
    /** @param {T} [value] */
    const close = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    dialog.append(h("div", {}, build(close)));
    dialog.addEventListener("keydown", (event) => {
      // Enter may still be down from before the dialog opened.
      if (event.key === "Enter" && event.repeat) event.preventDefault();
      if (event.key !== "Escape") return;
      event.preventDefault();
      if (dismissable) close();
    });
    dialog.addEventListener(
      "close",
      () => dialog.isConnected && (dismissable ? close() : dialog.showModal()),
    );
    dialog.addEventListener(
      "pointerdown",
      (event) => dismissable && event.target === dialog && close(),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/**
 * Resolves to the comment, or to undefined if the person changed their mind.
 * @param {string} comment
 * @param {boolean} confirmed
 * @returns {Promise<string | undefined>}
 */
export function askComment(comment, confirmed) {
  return ask({ class: "flagging", "aria-label": "Flag" }, (close) => {
    const input = h("input", {
      value: comment,
      maxlength: 10_000,
      autocomplete: "off",
      autofocus: true,
    });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      close(input.value);
    };
    return h(
      "form",
      { onsubmit },
      h("h2", {}, "Flag this for later"),
      confirmed && h("p", {}, "This takes back its confirmation. Your marks stay, as drafts."),
      h("label", {}, "What is the difficulty?", input),
      h(
        "p",
        { class: "buttons" },
        h("button", { type: "button", onclick: () => close() }, "Cancel"),
        h("button", { class: "primary" }, "Flag and go on"),
      ),
    );
  });
}
