// The project as last read from the server, and what this page has yet to save.

import { api } from "../shared/api.js";

export const state = { project: null, usage: null, notes: 0 };
/** Any of "labels", "guidelines" and "import". */
export const unsaved = new Set();
const watchers = [];

/** Call `watcher` now, and after each change. */
export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

function changed() {
  for (const watcher of watchers) watcher();
}

export async function reload() {
  const [project, usage, status] = await Promise.all(
    ["/project", "/schema/usage", "/status"].map((path) => api("GET", path)),
  );
  Object.assign(state, { project, usage, notes: status.notes });
  changed();
}

export async function choose(choices) {
  state.project = await api("PATCH", "/project", choices);
  changed();
}

export function markUnsaved(part, is) {
  if (unsaved.has(part) === is) return;
  unsaved[is ? "add" : "delete"](part);
  changed();
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
