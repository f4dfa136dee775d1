// A plain editor for the project's cue list.

import { api, messageOf } from "../shared/api.js";
import { h } from "../shared/dom.js";

/** @import { Project } from "../shared/labels.js" */

/** @param {Project} project */
export function cueEditor(project) {
  const input = h("textarea", { rows: 16, spellcheck: "false", "aria-label": "Cue list" });
  const status = h("span", { role: "status" });
  let stored = project.cues;
  input.value = stored;
  /** @param {Project} project */
  const show = ({ cues }) => {
    project.cues = stored = input.value = cues;
  };
  // The list may have been changed in another tab.
  const ontoggle = () =>
    api("GET /project").then(
      (latest) => input.value === stored && show(latest),
      () => {},
    );
  const save = async () => {
    try {
      show(await api("PATCH /project", { body: { cues: input.value } }));
      status.textContent = "Saved. New suggestions use these cues.";
    } catch (error) {
      status.textContent = `Not saved. ${messageOf(error)}`;
    }
  };
  // Escape closes the dialog, which must not throw away what was typed.
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== "Escape" || input.value === stored) return;
    event.preventDefault();
    event.stopPropagation();
    status.textContent = "Not saved yet. Save the cues, or choose Close to drop your changes.";
  };
  return h(
    "details",
    { class: "cues", ontoggle, onkeydown },
    h("summary", {}, "Cue words that suggest attributes"),
    h(
      "p",
      { class: "muted" },
      'Add your own in quotes, as in before = ["no", "denies"] under [negated]. ' +
        "Save an empty list to get the standard one back.",
    ),
    input,
    h("p", {}, h("button", { class: "primary", onclick: save }, "Save cues"), " ", status),
  );
}
