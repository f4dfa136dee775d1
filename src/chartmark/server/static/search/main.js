// The Find page.

import { watchErasures } from "../shared/erasures.js";
import { startHits } from "./hits.js";
import { startNotes } from "./notes.js";
import { startPriorities } from "./priorities.js";

startHits();
startNotes();
startPriorities();
watchErasures();
