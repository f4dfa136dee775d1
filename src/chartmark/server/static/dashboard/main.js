// The dashboard, kept up to date while it is in view.

import { inUse } from "../results/final-words.js";
import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { may } from "../shared/person.js";
import { acceptance } from "./acceptance.js";
import { startExports } from "./exports.js";
import { failure, training, versions } from "./model.js";
import { outlook } from "./outlook.js";
import { rounds } from "./rounds.js";
import { startScores } from "./scores.js";
import { labels, setAside, totals } from "./work.js";

const REFRESH_MS = 3000;
const drawn = new Map();

/** Redraw a part only when its data changed, so that focus and selected text stay put. */
function show(id, draw, ...data) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  byId(id).replaceChildren(...draw(...data).filter(Boolean));
}

async function refresh() {
  const [status, process, project, final, work, aside] = await Promise.all(
    ["/status", "/training", "/project", "/final-model", "/rounds", "/tasks/set-aside"].map(
      (path) => api("GET", path),
    ),
  );
  byId("trouble").replaceChildren();
  show("totals", totals, status);
  show("labels", labels, project.labels, status.taught.entities, status.taught.relations);
  show("outlook", outlook, status.outlook);
  show("acceptance", acceptance, status.acceptance);
  show("rounds", rounds, work, project.labels);
  show("failure", failure, process);
  show("training", training, process.state, project.given_model);
  show("versions", versions, status.models, process.model);
  show("exported", (model) => inUse("Export model gives", model), final.model);
  show("set-aside", setAside, aside, status.tasks.flagged + status.tasks.skipped);
  byId("export-corpus").disabled = !status.notes;
  byId("export-model").disabled = !status.models.length && !final.model;
}

async function keepFresh() {
  if (!document.hidden || !drawn.size) await attempt(byId("trouble"), refresh);
  setTimeout(keepFresh, REFRESH_MS);
}

if (may("admin")) startExports();
if (may("reviewer")) startScores();
keepFresh();
