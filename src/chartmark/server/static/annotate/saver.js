// Getting every edit to the server: one request at a time, again after a failure, and never over
// someone else's work unasked.

import { ApiError, api, hasStatus, messageOf } from "../shared/api.js";
import { alike, combine, onlyIn, restrict } from "./compare.js";
import { chooseVersion } from "./conflict.js";
import { Draft } from "./drafts.js";
import { explain, say, showSaving } from "./messages.js";
import { Rules } from "./rules.js";
import { afterPaint, takeSeconds } from "./timing.js";
import { brief, describe } from "./wording.js";

/** @import { Project } from "../shared/labels.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Markup, Sheet } from "./markup.js" */

const PAINT_MS = 200;
const RETRY_MS = 1500;
const WARN_MS = 4000;
const GIVE_UP_MS = 30_000;
const REFUSALS = [400, 403, 413, 422];
const ENDINGS = { confirm: "confirmation", skip: "skip", flag: "flag", reopen: "change" };

/** @typedef {{action: keyof typeof ENDINGS, comment?: string}} Ending */

/** Fires `ended` with the action once a confirmation, skip or flag is stored, and `gone` if the
 * project no longer has the task. */
export class Saver extends EventTarget {
  #editor;
  #draft;
  #revision;
  /** The markup that the server is known to have, and any sent since that it may have. */
  #base;
  /** @type {Markup[]} */
  #unanswered = [];
  /**
   * A confirmation, skip or flag that the server does not have yet.
   * @type {Ending | null}
   */
  #ending = null;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #timer = 0;
  #seconds = 0;
  #trouble = "";
  #closed = false;
  #listening = new AbortController();

  /** @param {Editor} editor @param {Project} project */
  constructor(editor, project) {
    super();
    this.#editor = editor;
    this.#draft = new Draft(project, editor.sheet);
    this.#revision = editor.sheet.revision;
    this.#base = editor.markup = { ...editor.markup, rejected: this.#draft.rejected };
    editor.addEventListener("edit", () => {
      this.#report();
      // Drawing comes first. The timer is for a hidden tab, which is never painted.
      this.#soon(PAINT_MS);
      afterPaint(() => this.#soon(0));
    });
    // Writing a long note's draft takes longer than drawing an edit, so it is left until a save
    // fails or the page is hidden or closed.
    const { signal } = this.#listening;
    const keepUnsaved = () => this.unsaved && this.#keep();
    document.addEventListener("visibilitychange", keepUnsaved, { signal });
    window.addEventListener("pagehide", keepUnsaved, { signal });
    this.#report();
  }

  get unsaved() {
    const edited = this.#editor.markup !== this.#base || this.#unanswered.length > 0;
    return !this.#closed && (edited || this.isEnding);
  }

  get isEnding() {
    return this.#ending !== null;
  }

  /** Bring back what was not saved when the page was last closed. */
  async restore() {
    const draft = this.#draft.read();
    if (!draft) return;
    const editor = this.#editor;
    const stored = this.#base;
    const { ending } = draft;
    // The server has had it, and only the reply was lost.
    if (ending && ending.from !== editor.sheet.state) return this.#draft.clear();
    const same = alike(draft.markup, stored, editor.rules);
    if (same && !ending) return this.#draft.clear();
    const ours =
      same || [draft.base, ...draft.unanswered].some((known) => alike(known, stored, editor.rules));
    if (ours && !ending) say("An edit that had not been saved is back.");
    const markup = ours ? draft.markup : await this.#choose(draft.base, draft.markup, stored);
    editor.apply(this.#fitted(markup), null);
    if (!ending) return;
    this.#ending = { action: ending.action, comment: this.#draft.comment };
    if (ours && ending.labels === editor.rules.revision) await this.#briefly(this.leave());
    else this.#dropEnding("The note or the labels have changed since.");
  }

  /** Save, and tell whether the task can now be left. */
  leave() {
    return this.#inTurn(async () => !this.unsaved || ((await this.#send()) && !this.unsaved));
  }

  /**
   * Confirm, skip, flag or reopen: now, or else as soon as the server answers.
   * @param {Ending["action"]} action
   * @param {string} [comment]
   */
  finish(action, comment) {
    this.#ending = { action, comment };
    this.#report();
    return this.#briefly(this.leave());
  }

  close() {
    this.#closed = true;
    this.#ending = null;
    this.#listening.abort();
    clearTimeout(this.#timer);
  }

  /** The same, for a task that the project no longer has. */
  discard() {
    this.close();
    this.#trouble = "";
    this.#draft.clear();
    this.#report();
  }

  /** @param {Promise<unknown>} job */
  #briefly = (job) => Promise.race([job, new Promise((done) => setTimeout(done, WARN_MS))]);

  /**
   * For when the page no longer shows what the person saw.
   * @param {string} why
   */
  #dropEnding(why) {
    if (this.#ending)
      say(`${why} Your ${ENDINGS[this.#ending.action]} was not stored: look again.`);
    this.#ending = null;
  }

  /**
   * @template T
   * @param {() => Promise<T>} job
   */
  #inTurn(job) {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** @param {number} delay */
  #soon(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.#closed) this.leave();
    }, delay);
  }

  #keep() {
    const { markup, sheet, rules } = this.#editor;
    const unanswered = this.#unanswered.filter((sent) => sent !== markup);
    const { action, comment } = this.#ending ?? {};
    const ending = action && { action, from: sheet.state, labels: rules.revision };
    Object.assign(this.#draft, { rejected: markup.rejected, comment });
    if (this.unsaved) this.#draft.write({ markup, base: this.#base, unanswered, ending });
    else this.#draft.clear();
  }

  #report() {
    const what = this.#ending ? ENDINGS[this.#ending.action] : "work";
    const kept = `${this.#trouble} Your ${what} is kept here, and will be sent as soon as it can be.`;
    showSaving(
      this.#trouble ? "unsaved" : this.unsaved ? "saving" : "saved",
      this.#trouble && kept,
    );
  }

  /** @returns {Promise<boolean>} */
  async #send() {
    const [{ markup }, ending] = [this.#editor, this.#ending];
    this.#unanswered = [...new Set([...this.#unanswered, markup])].slice(-5);
    try {
      this.#agree(markup, await this.#put(markup, ending));
      if (ending) {
        this.close();
        this.dispatchEvent(new CustomEvent("ended", { detail: ending.action }));
      }
      return true;
    } catch (error) {
      return await this.#recover(error, markup);
    } finally {
      if (this.#trouble || !this.unsaved) this.#keep();
      this.#report();
    }
  }

  /**
   * Resolves to the new revision. A server that is frozen never refuses, so it is timed.
   * @param {Markup} markup
   * @param {Ending | null} ending
   */
  async #put(markup, ending) {
    const { sheet, rules, offsets } = this.#editor;
    this.#seconds = Math.min(this.#seconds + takeSeconds(), 86_400);
    const versions = { revision: this.#revision, schema_revision: rules.revision };
    const body = { ...offsets.write(markup), ...ending, ...versions, seconds: this.#seconds };
    const warning = setTimeout(() => {
      this.#trouble ||= "chartmark is not answering.";
      this.#keep();
      this.#report();
    }, WARN_MS);
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const sent = api("PUT /tasks/{task}", { path: { task: sheet.task }, body, signal });
    const { revision } = await sent.finally(() => clearTimeout(warning));
    this.#seconds = 0;
    return revision;
  }

  /** @param {Markup} markup @param {number} revision */
  #agree(markup, revision) {
    [this.#base, this.#revision, this.#unanswered, this.#trouble] = [markup, revision, [], ""];
  }

  /** @param {unknown} error @param {Markup} sent @returns {Promise<boolean>} */
  async #recover(error, sent) {
    if (error instanceof ApiError && error.current) {
      this.#keep();
      this.#unanswered = this.#unanswered.filter((markup) => markup !== sent);
      try {
        return (await this.#reconcile(error.current)) && (await this.#send());
      } catch (another) {
        error = another;
      }
    }
    if (hasStatus(error, 404)) this.dispatchEvent(new Event("gone"));
    else if (hasStatus(error, ...REFUSALS)) {
      this.#agree(this.#base, this.#revision);
      this.#ending = null;
      const changed = this.unsaved;
      if (changed) this.#editor.apply(this.#base, null);
      say(`${messageOf(error)}${changed ? " The edit was taken back; Undo shows it again." : ""}`);
    } else {
      this.#trouble = explain(error);
      this.#soon(RETRY_MS);
    }
    return false;
  }

  /**
   * After a stale write. Tells whether the same request can go again without the person looking.
   * @param {Sheet} sheet
   */
  async #reconcile(sheet) {
    const editor = this.#editor;
    const relabelled = sheet.schema_revision !== editor.rules.revision;
    if (relabelled) {
      editor.rules = new Rules(await api("GET /project"), sheet.labels);
      editor.dispatchEvent(new Event("move"));
    }
    const [base, theirs] = [
      this.#base,
      { ...editor.offsets.read(sheet), rejected: editor.markup.rejected },
    ];
    if ([base, ...this.#unanswered].some((known) => alike(known, theirs, editor.rules))) {
      this.#agree(theirs, sheet.revision);
      // Confirming vouches for every label, and the person has not looked for the new ones.
      if (!relabelled || (this.#ending && this.#ending.action !== "confirm")) return true;
      this.#ending = null;
      say("The labels were changed in Set up. Check this again before you confirm it.");
      this.#soon(0);
      return false;
    }
    showSaving("unsaved");
    const chosen = await this.#choose(base, editor.markup, theirs);
    this.#agree(theirs, sheet.revision);
    editor.apply(this.#fitted(chosen), null);
    this.#dropEnding("This note was changed somewhere else.");
    return false;
  }

  /** @param {Markup} markup */
  #fitted(markup) {
    const { rules } = this.#editor;
    const fitted = restrict(markup, rules);
    const lost = onlyIn(markup, fitted, rules).map(({ item }) =>
      describe(this.#editor, item, markup),
    );
    if (lost.length)
      say(`Left out, because a label was renamed or retired: ${brief(lost.join("; "), 300)}`);
    return fitted;
  }

  /** @param {Markup} base @param {Markup} mine @param {Markup} theirs */
  async #choose(base, mine, theirs) {
    const { rules } = this.#editor;
    if (alike(base, mine, rules)) {
      say("This note was changed somewhere else, and now shows those changes. Please look again.");
      return theirs;
    }
    const both = combine(base, mine, theirs, rules);
    return { mine, theirs, both }[await chooseVersion(this.#editor, mine, theirs)];
  }
}
