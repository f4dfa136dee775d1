// The annotation screen.

import { byId } from "../shared/dom.js";
import { listenToKeys } from "./keys.js";
import { listenToMouse } from "./mouse.js";
import { Screen } from "./screen.js";

const screen = new Screen();
listenToKeys(screen);
listenToMouse(screen);
for (const tab of byId("queues").children) {
  const run = ({ tasks }) => tasks.switchTo(tab.dataset.queue);
  tab.addEventListener("click", (event) => screen.perform(event, { run }));
}
byId("links").addEventListener("pointermove", (event) =>
  screen.hover(event.target.closest("li")?.dataset.id),
);
byId("links").addEventListener("pointerleave", () => screen.hover(null));
screen.tasks.start();
