// Who is using the page. The server decides what they may do; this only spares them dead buttons.

/** @typedef {Reply<"GET /session">["role"]} Role */

/** @type {(string | undefined)[]} */
const ROLES = ["annotator", "reviewer", "admin"];

/** Undefined for someone who works alone, without an account. */
export const { user } = document.body.dataset;

/** @param {Role} role */
export const may = (role) => ROLES.indexOf(document.body.dataset.role) >= ROLES.indexOf(role);
