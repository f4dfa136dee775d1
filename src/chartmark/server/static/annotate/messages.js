// Telling the person something without moving anything on the screen.

import { hasStatus, messageOf } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { user } from "../shared/person.js";

let timer = 0;

/** @param {string} id @param {string} text */
function show(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

/**
 * A passing remark.
 * @param {string} text
 */
export function say(text) {
  clearTimeout(timer);
  show("message", text);
  timer = setTimeout(() => show("message", ""), 4000 + 40 * text.length);
}

/** @param {unknown} error */
export function explain(error) {
  if (!hasStatus(error, 401)) return messageOf(error);
  if (user) return "You were signed out. Sign in again in another tab, then come back.";
  return "chartmark was restarted. Open the address that it printed in another tab, then come back.";
}

/**
 * The trouble stays on the screen until it is over.
 * @param {"saved" | "saving" | "unsaved"} state
 * @param {string} trouble
 */
export function showSaving(state, trouble = "") {
  byId("saved").dataset.state = state;
  show("saved", { saved: "Saved", saving: "Saving…", unsaved: "Not saved" }[state]);
  showTrouble(trouble);
}

/** @param {string} text */
export const showTrouble = (text) => show("trouble", text);
