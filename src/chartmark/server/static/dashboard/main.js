// The dashboard, kept up to date while it is in view.

import { inUse } from "../results/final-words.js";
import { api } from "../shared/api.js";
import { byId, draw } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { may } from "../shared/person.js";
import { acceptance } from "./acceptance.js";
import { startExports } from "./exports.js";
import { failure, training, versions } from "./model.js";
import { rounds } from "./rounds.js";
import { startScores } from "./scores.js";
import { outlook } from "./stopping.js";
import { labels, setAside, totals } from "./work.js";

/** @import { Child } from "../shared/dom.js" */

const REFRESH_MS = 3000;
/** @type {Map<string, string>} */
const drawn = new Map();

/**
 * Redraw a part only when its data changed, so that focus and selected text stay put.
 * @template {unknown[]} Data
 * @param {string} id
 * @param {(...data: Data) => Child} build
 * @param {Data} data
 */
function show(id, build, ...data) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  draw(id, build(...data));
}

async function refresh() {
  const [status, process, project, final, work, aside] = await Promise.all([
    api("GET /status"),
    api("GET /training"),
    api("GET /project"),
    api("GET /final-model"),
    api("GET /rounds"),
    api("GET /tasks/set-aside"),
  ]);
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
  byId("export-corpus", HTMLButtonElement).disabled = !status.notes;
  byId("export-model", HTMLButtonElement).disabled = !status.models.length && !final.model;
}

async function keepFresh() {
  if (!document.hidden || !drawn.size) await attempt(byId("trouble"), refresh);
  setTimeout(keepFresh, REFRESH_MS);
}

if (may("admin")) startExports();
if (may("reviewer")) startScores();
keepFresh();
