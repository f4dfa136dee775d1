// Adding, changing and removing accounts.

import { api } from "../shared/api.js";
import { ask } from "../shared/dialog.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt, notice, onSubmit } from "../shared/feedback.js";
import { cell, figures, row } from "../shared/figures.js";
import { user } from "../shared/person.js";
import { duration, number } from "../shared/words.js";

/** @import { Role } from "../shared/person.js" */

// Only an admin's page has it.
const result = () => byId("accounts-result");

/** @param {HTMLSelectElement} select */
const chosenRole = (select) => /** @type {Role} */ (select.value);

/**
 * Make a change that resolves to what to say, or to nothing if it was called off.
 * @param {() => Promise<string | undefined>} action
 */
const change = (action) => () =>
  attempt(result(), async () => {
    const done = await action().finally(load);
    draw("accounts-result", done && notice("good", done));
  });

/** @param {Reply<"GET /users">[number]} account */
function line({ name, role, tasks, seconds }) {
  // Arrow keys change a closed list at once, so choosing a role only offers to give it.
  const give = change(() =>
    api("PATCH /users", { body: { name, role: chosenRole(select) } }).then(
      () => `${name} is now ${select.value}.`,
    ),
  );
  const save = h("button", { hidden: true, onclick: give }, "Change role");
  const onchange = () => {
    save.hidden = select.value === role;
  };
  const reset = change(async () => {
    const input = h("input", {
      type: "password",
      autocomplete: "new-password",
      minlength: 10,
      maxlength: 200,
      required: true,
    });
    const field = h("label", {}, "10 characters or more ", input);
    if (!(await ask(`A new password for ${name}`, field, ["Set it"]))) return;
    await api("PATCH /users", { body: { name, password: input.value } });
    return `${name} has a new password, and is signed out.`;
  });
  const remove = change(async () => {
    const what = "They can no longer sign in. Their work stays, under their name.";
    if (!(await ask(`Remove ${name}?`, h("p", {}, what), ["Remove"]))) return;
    await api("DELETE /users", { query: { name } });
    return `${name} was removed.`;
  });
  const roles = [...byId("role", HTMLSelectElement).options].map(({ value }) =>
    h("option", { selected: value === role }, value),
  );
  const select = h("select", { "aria-label": `Role of ${name}`, onchange }, roles);
  /** @param {string} text @param {() => unknown} onclick */
  const button = (text, onclick) => h("button", { class: "quiet", onclick }, text);
  return row(name, [
    cell(name === user ? role : [select, " ", save]),
    cell(number(tasks)),
    cell(duration(seconds)),
    cell(name !== user && [button("New password", reset), button("Remove", remove)]),
  ]);
}

async function load() {
  const accounts = await api("GET /users");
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
  onSubmit("add", result(), async () => {
    const [name, password] = ["name", "password"].map((id) => byId(id, HTMLInputElement).value);
    const role = chosenRole(byId("role", HTMLSelectElement));
    const added = await api("POST /users", { body: { name, password, role } });
    if (!user) return location.assign("/login?next=/team");
    byId("add", HTMLFormElement).reset();
    result().replaceChildren(notice("good", `Added ${added.name} as ${added.role}.`));
    await load();
  });
  if (user) {
    byId("address").textContent = location.origin;
    byId("only-here").hidden = !["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  }
  attempt(result(), load);
}
