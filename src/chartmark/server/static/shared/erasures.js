// Noticing that notes were taken out of the project, so that no page goes on showing them.

import { api } from "./api.js";

const EVERY_MS = 2000;

/** @param {() => unknown} then */
export function watchErasures(then = () => location.reload()) {
  let known = Number(document.body.dataset.erasures);
  const look = async () => {
    const found = !document.hidden && (await api("GET /training").catch(() => null));
    if (found && found.erasures > known) {
      known = found.erasures;
      then();
    }
    setTimeout(look, EVERY_MS);
  };
  setTimeout(look, EVERY_MS);
}
