// The Review page.

import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { watchErasures } from "../shared/erasures.js";
import { attempt } from "../shared/feedback.js";
import { follower } from "../shared/jobs.js";
import { count } from "../shared/words.js";
import { startAgreement } from "./agreement.js";
import { startDisputes } from "./disputes.js";

const follow = follower(
  () => api("GET /mistakes"),
  byId("checking"),
  ({ waiting, searched }, running) => {
    byId("find", HTMLButtonElement).disabled = running;
    byId("check").hidden = running || !waiting;
    byId("check").textContent = `Check ${count(waiting, "annotation")}`;
    byId("none").hidden = running || waiting > 0 || !searched;
  },
);
byId("find").addEventListener("click", () =>
  attempt(byId("checking"), () => api("POST /mistakes").then(follow)),
);
follow();
startDisputes();
startAgreement();
watchErasures();
