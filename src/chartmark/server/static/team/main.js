// The Team page: your own account and, for an admin, everyone's and the shares of the work.

import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { may } from "../shared/person.js";
import { startAccounts } from "./accounts.js";

const own = byId("own-result");
byId("sign-out").addEventListener("click", () =>
  attempt(own, () => api("DELETE", "/session").then(() => location.assign("/login"))),
);
onSubmit("own", own, async () => {
  await api("PUT", "/session/password", { old: byId("old").value, new: byId("new").value });
  byId("own").reset();
  own.replaceChildren(notice("good", "Changed. You are signed out everywhere else."));
});

if (may("admin")) {
  const [inputs, result] = [[...byId("shares").querySelectorAll("input")], byId("shares-result")];
  const show = (project) =>
    inputs.forEach((input) => (input.value = Math.round(project[input.id] * input.dataset.scale)));
  onSubmit("shares", result, async () => {
    show(
      await api(
        "PATCH",
        "/project",
        Object.fromEntries(inputs.map((input) => [input.id, input.value / input.dataset.scale])),
      ),
    );
    result.replaceChildren(notice("good", "Saved."));
  });
  attempt(result, () => api("GET", "/project").then(show));
  startAccounts();
}
