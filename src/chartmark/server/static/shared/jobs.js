// Following work that the server does in the background.

import { api } from "./api.js";
import { h } from "./dom.js";
import { attempt, notice } from "./feedback.js";

/** Gives a function that reads `path` and calls `show` with it, again and again while it runs. */
export function follower(path, place, show) {
  let timer;
  const follow = () =>
    attempt(place, async () => {
      const found = await api("GET", path);
      const { state, step, done, total, failure } = found.run;
      const bar = h("progress", { max: total, value: done || null, "aria-label": "Progress" });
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
