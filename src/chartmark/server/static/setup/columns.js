// The first rows of an uploaded table, and which of its columns is what.

import { byId, flatten, h } from "../shared/dom.js";
import { keysOf } from "../shared/keys-of.js";

/**
 * @typedef {NonNullable<Reply<"GET /uploads/{id}/preview">>} Preview
 * @typedef {keyof typeof ROLES} ColumnRole
 */

const ROLES = {
  text: "Note text",
  id: "Note id",
  patient: "Patient",
  date: "Date",
  line: "Line number",
};
/** @type {Partial<Record<ColumnRole, string>>} */
const WITHOUT = {
  id: "None: make ids for me",
  patient: "None",
  date: "None",
  line: "None: one row is one note",
};
/** @param {ColumnRole} role */
const choice = (role) => byId(`${role}-column`, HTMLSelectElement);
/** @param {string} value @param {string} title */
const option = (value, title = value) => h("option", { value }, title);
/** @type {Preview | null} */
let preview = null;

/**
 * Show a preview from the server, or hide it with null.
 * @param {Preview | null} found
 */
export function showColumns(found) {
  preview = found;
  byId("columns").hidden = !preview;
  if (!preview) return;
  const names = [...new Set(preview.columns.filter(Boolean))];
  for (const role of keysOf(ROLES)) {
    const open = preview.doubts.includes(role);
    const first = [open && option("", "Choose…"), role in WITHOUT && option("none", WITHOUT[role])];
    choice(role).replaceChildren(...flatten(first), ...names.map((name) => option(name)));
    choice(role).value = open
      ? ""
      : ((role === "line" ? preview.line_column : preview.roles[role]) ?? "none");
  }
  byId("date-order", HTMLSelectElement).value = "";
  draw();
}

/** Only what differs from the recognised columns, since other files of a folder may have others. */
export function chosenColumns() {
  /** @type {Omit<Sent<"POST /import">, "upload">} */
  const chosen = {};
  if (!preview) return chosen;
  const { roles, doubts } = preview;
  const changed = keysOf(ROLES).filter(
    (role) => choice(role).value !== (roles[role] ?? "none") || doubts.includes(role),
  );
  // Naming one column can change what the others are recognised as, so then all are named.
  const all = changed.some((role) => role !== "line");
  for (const role of keysOf(ROLES))
    if (changed.includes(role) || (all && role !== "line"))
      chosen[`${role}_column`] = choice(role).value;
  chosen.date_order = byId("date-order", HTMLSelectElement).value || null;
  return chosen;
}

/** The first choice that must still be made. */
export function openChoice() {
  return (
    preview &&
    keysOf(ROLES)
      .map(choice)
      .find((select) => !select.value)
  );
}

/** @param {Preview} preview */
function advice(preview) {
  const open = keysOf(ROLES).filter((role) => !choice(role).value);
  const unsettled =
    preview.unsettled_dates &&
    choice("date").value === preview.roles.date &&
    !byId("date-order", HTMLSelectElement).value;
  return [
    ...open.map((role) => `Choose the column for “${ROLES[role]}”: the headers leave a doubt.`),
    choice("patient").value === "none" &&
      "Without a patient column, one person’s notes may be used both to teach the model and to test it, which flatters its score.",
    unsettled && "The first dates could be day first or month first. Choose the date order.",
    choice("line").value !== "none" &&
      "Rows with the same note id will be joined, in the order of their line numbers.",
  ].filter(Boolean);
}

function draw() {
  if (!preview) return;
  const { columns } = preview;
  /** @param {string} name */
  const roles = (name) => keysOf(ROLES).filter((role) => name && choice(role).value === name);
  /** @param {string} name */
  const kind = (name) =>
    roles(name)
      .map((role) => `as-${role}`)
      .join(" ") || null;
  /** @param {string} name */
  const header = (name) =>
    h(
      "th",
      { scope: "col", class: kind(name) },
      h(
        "span",
        { class: "small" },
        roles(name)
          .map((role) => ROLES[role])
          .join(", "),
      ),
      name,
    );
  /** @param {string[]} cells */
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, n) => h("td", { class: kind(columns[n]) }, h("div", { dir: "auto" }, cell))),
    );
  byId("first-rows").replaceChildren(
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, preview.columns.map(header))),
      h("tbody", {}, preview.rows.map(row)),
    ),
  );
  byId("previewed").textContent =
    `The first rows of ${preview.file}. Its other columns are kept with each note.`;
  byId("column-advice").replaceChildren(...advice(preview).map((line) => h("li", {}, line)));
  for (const role of keysOf(ROLES))
    choice(role).setAttribute("aria-invalid", `${!choice(role).value}`);
}

byId("columns").addEventListener("change", draw);
