// The annotation screen.

import { byId, closest } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { listenToKeys } from "./keys.js";
import { listenToMouse } from "./mouse.js";
import { Screen } from "./screen.js";
import { queueNamed } from "./tasks.js";

const screen = new Screen();
listenToKeys(screen);
listenToMouse(screen);
for (const tab of byId("queues").querySelectorAll("button")) {
  const run = () => screen.tasks.switchTo(must(queueNamed(tab.dataset.queue)));
  tab.addEventListener("click", (event) => screen.perform(event, { run, always: true }));
}
byId("links").addEventListener("pointermove", (event) =>
  screen.hover(closest(event, "li")?.dataset.id),
);
byId("links").addEventListener("pointerleave", () => screen.hover(null));
screen.tasks.start();
