// Adding, changing and removing accounts.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { cell, figures, row } from "../shared/figures.js";
import { user } from "../shared/person.js";
import { duration, number } from "../shared/words.js";

const result = byId("accounts-result");

/** Make a change that resolves to what to say, or to nothing if it was called off. */
const change = (action) => (event) =>
  attempt(result, async () => {
    const done = await action(event).finally(load);
    draw("accounts-result", done && notice("good", done));
  });

function line({ name, role, tasks, seconds }) {
  // Arrow keys change a closed list at once, so choosing a role only offers to give it.
  const give = change(() =>
    api("PATCH", "/users", { name, role: select.value }).then(
      () => `${name} is now ${select.value}.`,
    ),
  );
  const save = h("button", { hidden: true, onclick: give }, "Change role");
  const onchange = () => (save.hidden = select.value === role);
  const reset = change(async () => {
    const input = h("input", {
      type: "password",
      autocomplete: "new-password",
      minlength: 10,
      maxlength: 200,
      required: true,
    });
    if (
      !(await ask(
        `A new password for ${name}`,
        [h("label", {}, "10 characters or more ", input)],
        ["Set it"],
      ))
    )
      return;
    await api("PATCH", "/users", { name, password: input.value });
    return `${name} has a new password, and is signed out.`;
  });
  const remove = change(async () => {
    if (
      !(await ask(
        `Remove ${name}?`,
        [h("p", {}, "They can no longer sign in. Their work stays, under their name.")],
        ["Remove"],
      ))
    )
      return;
    await api("DELETE", `/users?${new URLSearchParams({ name })}`);
    return `${name} was removed.`;
  });
  const roles = [...byId("role").options].map(({ value }) =>
    h("option", { selected: value === role }, value),
  );
  const select = h("select", { "aria-label": `Role of ${name}`, onchange }, roles);
  const button = (text, onclick) => h("button", { class: "quiet", onclick }, text);
  return row(name, [
    cell(name === user ? role : [select, " ", save]),
    cell(number(tasks)),
    cell(duration(seconds)),
    cell(name !== user && [button("New password", reset), button("Remove", remove)]),
  ]);
}

async function load() {
  const accounts = await api("GET", "/users");
  draw(
    "accounts",
    accounts.length > 0 &&
      figures(
        ["Name", "Role", "Tasks confirmed", "Active time", ""],
        h("tbody", {}, accounts.map(line)),
      ),
  );
}

export function startAccounts() {
  onSubmit("add", result, async () => {
    const [name, password, role] = ["name", "password", "role"].map((id) => byId(id).value);
    const added = await api("POST", "/users", { name, password, role });
    if (!user) return location.assign("/login?next=/team");
    byId("add").reset();
    result.replaceChildren(notice("good", `Added ${added.name} as ${added.role}.`));
    await load();
  });
  if (user) {
    byId("address").textContent = location.origin;
    byId("only-here").hidden = !["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  }
  attempt(result, load);
}
