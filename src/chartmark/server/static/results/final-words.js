// The final model, in words.

import { h } from "../shared/dom.js";
import { count, listed, number, when } from "../shared/words.js";

/** @typedef {NonNullable<Reply<"GET /final-model">["model"]>} FinalModel */

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return "under a minute";
  return minutes < 100
    ? `about ${count(minutes, "minute")}`
    : `about ${count(Math.round(minutes / 30) / 2, "hour")}`;
}

/** @param {number | null} seconds */
export const timeLeft = (seconds) =>
  seconds == null ? "" : ` Time left in this step: ${duration(seconds)}.`;

/**
 * Which model `use` refers to, as in "Tables are made with".
 * @param {string} use
 * @param {FinalModel | null} model
 */
export function inUse(use, model) {
  if (!model)
    return [`${use} the `, h("strong", {}, "live model"), ", the one that makes your suggestions."];
  return [
    `${use} the `,
    h("strong", {}, "final model"),
    `, trained ${when(model.time)} on ${count(model.notes, "note")}.`,
  ];
}

/** @param {FinalModel["recipe"]} recipe */
export function layers({ entities, relations, options }) {
  /** @param {string} layer @param {string} name */
  const part = (layer, name) => {
    const encoder = options[`${layer}.encoder`];
    return `${name}${encoder ? ` (${encoder})` : ""} for ${layer}`;
  };
  return listed([part("entities", entities), ...(relations ? [part("relations", relations)] : [])]);
}

/** @param {number} bytes */
export const megabytes = (bytes) => `${number(Math.ceil(bytes / 1e6))} MB`;

/**
 * What has changed since the model was trained, or "" if nothing has.
 * @param {FinalModel} model
 */
export function changes({ changed_notes: notes, changed, renamed }) {
  const what = [
    ...(notes ? [`confirmed work in ${count(notes, "note")}`] : []),
    ...changed.map((name) => `the ${name}`),
  ];
  return what.length
    ? `Changed since: ${listed(what)}. Train it again to learn from that.${renamed ? " It already uses the new names." : ""}`
    : "";
}
