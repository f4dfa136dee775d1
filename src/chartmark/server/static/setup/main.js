// The set-up page.

import { byId } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { startChoices } from "./choices.js";
import { startEditor } from "./editor.js";
import { startHeadStart } from "./head-start.js";
import { startNotes } from "./notes.js";
import { reload } from "./project.js";
import { startSteps } from "./steps.js";
import { startTemplates } from "./templates.js";

attempt(byId("trouble"), async () => {
  await reload();
  startNotes();
  startChoices();
  startEditor();
  startHeadStart();
  await startTemplates();
  startSteps();
});
