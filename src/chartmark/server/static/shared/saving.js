// Saving prepared files.

import { api } from "./api.js";
import { h } from "./dom.js";
import { notice } from "./feedback.js";

/** @param {{id: string, name: string}} file */
export const save = (file) =>
  h("a", { href: `/api/exports/${file.id}`, download: file.name }).click();

/** Save the final model, or else the live one. Resolves to what to tell the user. */
export async function saveModel() {
  const file = await api("POST /exports/model");
  save(file);
  return [
    notice(
      "good",
      `Exported ${file.name}. Unzip it, and give the folder to `,
      h("code", {}, "chartmark extract"),
      ".",
    ),
  ];
}
