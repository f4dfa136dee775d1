// The Find page.

import { startHits } from "./hits.js";
import { startNotes } from "./notes.js";
import { startPriorities } from "./priorities.js";

startHits();
startNotes();
startPriorities();
