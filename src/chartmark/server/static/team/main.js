// The Team page: your own account and, for an admin, everyone's and the shares of the work.

import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { may } from "../shared/person.js";
import { startAccounts } from "./accounts.js";

/** @import { Project } from "../shared/labels.js" */

const own = byId("own-result");
byId("sign-out").addEventListener("click", () =>
  attempt(own, () => api("DELETE /session").then(() => location.assign("/login"))),
);
onSubmit("own", own, async () => {
  await api("PUT /session/password", {
    body: { old: byId("old", HTMLInputElement).value, new: byId("new", HTMLInputElement).value },
  });
  byId("own", HTMLFormElement).reset();
  own.replaceChildren(notice("good", "Changed. You are signed out everywhere else."));
});

if (may("admin")) {
  const result = byId("shares-result");
  const shares = /** @type {const} */ (["blind_share", "calibration", "double_share"]).map(
    (name) => {
      const input = byId(name, HTMLInputElement);
      return { name, input, scale: Number(input.dataset.scale) };
    },
  );
  /** @param {Project} project */
  const show = (project) => {
    for (const { name, input, scale } of shares)
      input.value = `${Math.round(project[name] * scale)}`;
  };
  onSubmit("shares", result, async () => {
    /** @type {Sent<"PATCH /project">} */
    const body = {};
    for (const { name, input, scale } of shares) body[name] = Number(input.value) / scale;
    show(await api("PATCH /project", { body }));
    result.replaceChildren(notice("good", "Saved."));
  });
  attempt(result, () => api("GET /project").then(show));
  startAccounts();
}
