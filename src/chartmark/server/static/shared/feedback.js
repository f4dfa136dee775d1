// Telling the user how an action went.

import { messageOf } from "./api.js";
import { byId, closest, h } from "./dom.js";
import { number } from "./words.js";

/** @import { Child } from "./dom.js" */

/** @param {string} kind @param {Child[]} content */
export const notice = (kind, ...content) => h("div", { class: `notice ${kind}` }, ...content);

/**
 * Run `action`. If it fails, say why in `place`.
 * @template T
 * @param {HTMLElement} place
 * @param {() => T | Promise<T>} action
 */
export async function attempt(place, action) {
  try {
    return await action();
  } catch (error) {
    place.replaceChildren(notice("error", messageOf(error)));
  }
}

/**
 * Run `action` in place of sending the form with this id, unless it is running already.
 * @param {string} id
 * @param {HTMLElement} place
 * @param {() => unknown} action
 */
export function onSubmit(id, place, action) {
  let running = false;
  byId(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    if (running) return;
    running = true;
    await attempt(place, action);
    running = false;
  });
}

// The second half of a double click would act again, or on whatever took the button's place.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !closest(event, "button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/**
 * What an import or export could not keep, or null if it kept everything.
 * @param {Record<string, number>} loss
 */
export function lossReport(loss) {
  const lines = Object.entries(loss).map(([why, n]) => h("li", {}, `${number(n)} × ${why}`));
  return lines.length
    ? notice("loss", h("strong", {}, "Left out or changed"), h("ul", {}, lines))
    : null;
}
