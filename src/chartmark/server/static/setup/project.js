// The project as last read from the server, and what this page has yet to save.

import { api } from "../shared/api.js";

/** @import { Project } from "../shared/labels.js" */

/** @typedef {"labels" | "guidelines" | "import"} Part */

/**
 * Set by the first `reload`, which the page waits for before it starts anything else.
 * @type {{project: Project, usage: Reply<"GET /schema/usage">, notes: number}}
 */
export let state;
/** @type {Set<Part>} */
export const unsaved = new Set();
/** @type {(() => unknown)[]} */
const watchers = [];

/**
 * Call `watcher` now, and after each change.
 * @param {() => unknown} watcher
 */
export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

function changed() {
  for (const watcher of watchers) watcher();
}

export async function reload() {
  const [project, usage, status] = await Promise.all([
    api("GET /project"),
    api("GET /schema/usage"),
    api("GET /status"),
  ]);
  state = { project, usage, notes: status.notes };
  changed();
}

/** @param {Sent<"PATCH /project">} choices */
export async function choose(choices) {
  state.project = await api("PATCH /project", { body: choices });
  changed();
}

/** @param {Part} part @param {boolean} is */
export function markUnsaved(part, is) {
  if (unsaved.has(part) === is) return;
  unsaved[is ? "add" : "delete"](part);
  changed();
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
