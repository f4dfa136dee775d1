// A plain editor for the project's cue list.

import { api } from "../shared/api.js";
import { h } from "../shared/dom.js";

export function cueEditor(project) {
  const input = h("textarea", { rows: 16, spellcheck: "false", "aria-label": "Cue list" });
  const status = h("span", { role: "status" });
  let stored = (input.value = project.cues);
  const show = ({ cues }) => (project.cues = stored = input.value = cues);
  // The list may have been changed in another tab.
  const ontoggle = () =>
    api("GET", "/project").then(
      (latest) => input.value === stored && show(latest),
      () => {},
    );
  const save = async () => {
    try {
      show(await api("PATCH", "/project", { cues: input.value }));
      status.textContent = "Saved. New suggestions use these cues.";
    } catch (error) {
      status.textContent = `Not saved. ${error.message}`;
    }
  };
  // Escape closes the dialog, which must not throw away what was typed.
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
