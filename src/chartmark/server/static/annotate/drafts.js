// Edits kept in the browser until the server has them. They hold offsets and labels, never text.

import { user } from "../shared/person.js";

/** @import { Project } from "../shared/labels.js" */
/** @import { Markup, Sheet } from "./markup.js" */
/** @import { Ending } from "./saver.js" */

/**
 * @typedef {object} Versions
 * @property {Markup} markup
 * @property {Markup} base
 * @property {Markup[]} unanswered
 * @property {{action: Ending["action"], from: Sheet["state"], labels: number}} [ending]
 */

/** @param {Project} project */
const prefix = (project) => `chartmark:draft${user ? ` of ${user}` : ""}:${project.name}:`;

/**
 * Tells apart the tasks of two projects that had the same name and address.
 * @param {Sheet} sheet
 */
function checksum({ text, start, end }) {
  let sum = 0;
  for (let index = 0; index < text.length; index++)
    sum = (Math.imul(sum, 31) + text.charCodeAt(index)) | 0;
  return `${sum} ${start} ${end}`;
}

/**
 * Storage can be full or switched off. The page still warns before it is left.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** @param {Project} project */
export function taskWithDraft(project) {
  const key = attempt(() =>
    Object.keys(localStorage).find((name) => name.startsWith(prefix(project))),
  );
  return key ? Number(key.slice(prefix(project).length)) : undefined;
}

/** @param {Project} project @param {number} task */
export function discardDraft(project, task) {
  attempt(() => localStorage.removeItem(prefix(project) + task));
}

export class Draft {
  #key;
  #checksum;
  /** @type {string | null | undefined} */
  #written;

  /** @param {Project} project @param {Sheet} sheet */
  constructor(project, sheet) {
    this.#key = prefix(project) + sheet.task;
    this.#checksum = checksum(sheet);
  }

  /** @returns {Versions | null} */
  read() {
    this.#written = attempt(() => localStorage.getItem(this.#key));
    const draft = attempt(() => JSON.parse(this.#written ?? "null"));
    if (draft?.checksum === this.#checksum) return draft;
    this.clear();
    return null;
  }

  /** @param {Versions} versions */
  write(versions) {
    const json = JSON.stringify({ ...versions, checksum: this.#checksum });
    attempt(() => {
      localStorage.setItem(this.#key, json);
      this.#written = json;
    });
  }

  /** Another tab's draft for the same task stays. */
  clear() {
    attempt(
      () => localStorage.getItem(this.#key) === this.#written && localStorage.removeItem(this.#key),
    );
  }

  /** That of a flag which is still to be sent. It may quote the note, so it goes with the tab. */
  get comment() {
    return attempt(() => sessionStorage.getItem(`${this.#key} comment`)) ?? undefined;
  }

  /** @param {string | undefined} text */
  set comment(text) {
    const key = `${this.#key} comment`;
    attempt(() => (text ? sessionStorage.setItem(key, text) : sessionStorage.removeItem(key)));
  }

  /** The places of removed links, so that a reload does not have them suggested again. */
  get rejected() {
    return (
      attempt(() => JSON.parse(sessionStorage.getItem(this.#key + this.#checksum) ?? "[]")) ?? []
    );
  }

  /** @param {string[]} names */
  set rejected(names) {
    const places = names.filter((name) => name.startsWith("@"));
    attempt(() => sessionStorage.setItem(this.#key + this.#checksum, JSON.stringify(places)));
  }
}
