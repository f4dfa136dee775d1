// Following work that the server does in the background.

import { h } from "./dom.js";
import { attempt, notice } from "./feedback.js";

/**
 * Gives a function that calls `show` with what `read` gives, again and again while the job runs.
 * @template {{run: Reply<"GET /mistakes">["run"]}} Found
 * @param {() => Promise<Found>} read
 * @param {HTMLElement} place
 * @param {(found: Found, running: boolean) => void} show
 */
export function follower(read, place, show) {
  let timer = 0;
  const follow = () =>
    attempt(place, async () => {
      const found = await read();
      const { state, step, done, total, failure } = found.run;
      const bar = h("progress", { max: total, value: done || null, "aria-label": "Progress" });
      /** @type {Partial<Record<typeof state, Node>>} */
      const said = {
        running: notice("good row", bar, `${step}…`),
        failed: notice("error", failure),
      };
      place.replaceChildren(said[state] ?? "");
      show(found, state === "running");
      clearTimeout(timer);
      if (state === "running") timer = setTimeout(follow, 500);
    });
  return follow;
}
