// The first rows of an uploaded table, and which of its columns is what.

import { byId, h } from "../shared/dom.js";

const ROLES = {
  text: "Note text",
  id: "Note id",
  patient: "Patient",
  date: "Date",
  line: "Line number",
};
const WITHOUT = {
  id: "None: make ids for me",
  patient: "None",
  date: "None",
  line: "None: one row is one note",
};
const choice = (role) => byId(`${role}-column`);
const option = (value, title = value) => h("option", { value }, title);
let preview = null;

/** Show a preview from the server, or hide it with null. */
export function showColumns(found) {
  preview = found;
  byId("columns").hidden = !preview;
  if (!preview) return;
  const names = [...new Set(preview.columns.filter(Boolean))];
  for (const role in ROLES) {
    const open = preview.doubts.includes(role);
    const first = [open && option("", "Choose…"), WITHOUT[role] && option("none", WITHOUT[role])];
    choice(role).replaceChildren(...first.filter(Boolean), ...names.map((name) => option(name)));
    choice(role).value = open
      ? ""
      : ((role === "line" ? preview.line_column : preview.roles[role]) ?? "none");
  }
  byId("date-order").value = "";
  draw();
}

/** Only what differs from the recognised columns, since other files of a folder may have others. */
export function chosenColumns() {
  if (!preview) return {};
  const changed = Object.keys(ROLES).filter(
    (role) =>
      choice(role).value !== (preview.roles[role] ?? "none") || preview.doubts.includes(role),
  );
  // Naming one column can change what the others are recognised as, so then all are named.
  const roles = changed.some((role) => role !== "line") ? ["text", "id", "patient", "date"] : [];
  const named = [...new Set([...roles, ...changed])].map((role) => [
    `${role}_column`,
    choice(role).value,
  ]);
  return { ...Object.fromEntries(named), date_order: byId("date-order").value || null };
}

/** The first choice that must still be made. */
export function openChoice() {
  return (
    preview &&
    Object.keys(ROLES)
      .map(choice)
      .find((select) => !select.value)
  );
}

function advice() {
  const open = Object.keys(ROLES).filter((role) => !choice(role).value);
  const unsettled =
    preview.unsettled_dates &&
    choice("date").value === preview.roles.date &&
    !byId("date-order").value;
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
  const roles = (name) => Object.keys(ROLES).filter((role) => name && choice(role).value === name);
  const kind = (name) =>
    roles(name)
      .map((role) => `as-${role}`)
      .join(" ") || null;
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
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, n) =>
        h("td", { class: kind(preview.columns[n]) }, h("div", { dir: "auto" }, cell)),
      ),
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
  byId("column-advice").replaceChildren(...advice().map((line) => h("li", {}, line)));
  for (const role in ROLES) choice(role).setAttribute("aria-invalid", !choice(role).value);
}

byId("columns").addEventListener("change", draw);
