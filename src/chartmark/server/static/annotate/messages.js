// Telling the person something without moving anything on the screen.

import { byId } from "../shared/dom.js";
import { user } from "../shared/person.js";

let timer;

function show(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

/** A passing remark. */
export function say(text) {
  clearTimeout(timer);
  show("message", text);
  timer = setTimeout(() => show("message", ""), 4000 + 40 * text.length);
}

export function explain({ status, message }) {
  if (status !== 401) return message;
  if (user) return "You were signed out. Sign in again in another tab, then come back.";
  return "chartmark was restarted. Open the address that it printed in another tab, then come back.";
}

/** `state` is saved, saving or unsaved. The trouble stays on the screen until it is over. */
export function showSaving(state, trouble = "") {
  byId("saved").dataset.state = state;
  show("saved", { saved: "Saved", saving: "Saving…", unsaved: "Not saved" }[state]);
  showTrouble(trouble);
}

export const showTrouble = (text) => show("trouble", text);
