// Getting every edit to the server: one request at a time, again after a failure, and never over
// someone else's work unasked.

import { api } from "../shared/api.js";
import { alike, combine, onlyIn, restrict } from "./compare.js";
import { chooseVersion } from "./conflict.js";
import { Draft } from "./drafts.js";
import { explain, say, showSaving } from "./messages.js";
import { Rules } from "./rules.js";
import { afterPaint, takeSeconds } from "./timing.js";
import { brief, describe } from "./wording.js";

const PAINT_MS = 200;
const RETRY_MS = 1500;
const REFUSALS = [400, 403, 404, 413, 422];

export class Saver {
  #editor;
  #draft;
  #revision;
  /** The markup that the server is known to have, and any sent since that it may have. */
  #base;
  #unanswered = [];
  #turn = Promise.resolve();
  #timer;
  #seconds = 0;
  #trouble = "";
  #closed = false;
  #listening = new AbortController();

  constructor(editor, project) {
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
    return !this.#closed && (this.#editor.markup !== this.#base || this.#unanswered.length > 0);
  }

  /** Bring back an edit that was not saved when the page was last closed. */
  async restore() {
    const draft = this.#draft.read();
    if (!draft) return;
    const editor = this.#editor;
    const stored = this.#base;
    if (alike(draft.markup, stored, editor.rules)) return this.#draft.clear();
    const ours = [draft.base, ...draft.unanswered].some((known) =>
      alike(known, stored, editor.rules),
    );
    if (ours) say("An edit that had not been saved is back.");
    const markup = ours ? draft.markup : await this.#choose(draft.base, draft.markup, stored);
    editor.apply(this.#fitted(markup), null);
  }

  /** Save, and tell whether the task can now be left. */
  leave() {
    return this.#inTurn(async () => !this.unsaved || ((await this.#send({})) && !this.unsaved));
  }

  /** Confirm, skip or flag. Tells whether that was done. */
  finish(action, comment) {
    const seen = this.#editor.markup;
    return this.#inTurn(async () => {
      // An earlier save met a conflict or a refusal, so this is no longer what the person saw.
      if (this.#editor.markup !== seen) return false;
      showSaving("saving", this.#trouble);
      const done = await this.#send({ action, comment });
      if (done) this.close();
      return done;
    });
  }

  close() {
    this.#closed = true;
    this.#listening.abort();
    clearTimeout(this.#timer);
  }

  #inTurn(job) {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {});
    return result;
  }

  #soon(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.#closed) this.leave();
    }, delay);
  }

  #keep() {
    const { markup } = this.#editor;
    const unanswered = this.#unanswered.filter((sent) => sent !== markup);
    this.#draft.rejected = markup.rejected;
    if (this.unsaved) this.#draft.write({ markup, base: this.#base, unanswered });
    else this.#draft.clear();
  }

  #report() {
    showSaving(this.#trouble ? "unsaved" : this.unsaved ? "saving" : "saved", this.#trouble);
  }

  async #send(ending) {
    const editor = this.#editor;
    const { markup } = editor;
    this.#seconds = Math.min(this.#seconds + takeSeconds(), 86_400);
    this.#unanswered = [...new Set([...this.#unanswered, markup])].slice(-5);
    try {
      const { revision } = await api("PUT", `/tasks/${editor.sheet.task}`, {
        ...editor.wire.write(markup),
        ...ending,
        revision: this.#revision,
        schema_revision: editor.rules.revision,
        seconds: this.#seconds,
      });
      this.#seconds = 0;
      this.#agree(markup, revision);
      return true;
    } catch (error) {
      return await this.#recover(error, markup, ending);
    } finally {
      if (this.#trouble || !this.unsaved) this.#keep();
      this.#report();
    }
  }

  #agree(markup, revision) {
    [this.#base, this.#revision, this.#unanswered, this.#trouble] = [markup, revision, [], ""];
  }

  async #recover(error, sent, ending) {
    if (error.current) {
      this.#keep();
      this.#unanswered = this.#unanswered.filter((markup) => markup !== sent);
      try {
        return (await this.#reconcile(error.current)) && (await this.#send(ending));
      } catch (another) {
        error = another;
      }
    }
    if (REFUSALS.includes(error.status)) {
      this.#agree(this.#base, this.#revision);
      const changed = this.unsaved;
      if (changed) this.#editor.apply(this.#base, null);
      say(`${error.message}${changed ? " The edit was taken back; Undo shows it again." : ""}`);
    } else {
      const ended = ending.action ? ` Then ${ending.action} it again.` : "";
      this.#trouble = `${explain(error)} Your work is kept here, and will be saved as soon as it can be.${ended}`;
      this.#soon(RETRY_MS);
    }
    return false;
  }

  /** After a stale write. Tells whether the same request can go again without the person looking. */
  async #reconcile(sheet) {
    const editor = this.#editor;
    const relabelled = sheet.schema_revision !== editor.rules.revision;
    if (relabelled) {
      editor.rules = new Rules(await api("GET", "/project"), sheet.labels);
      editor.dispatchEvent(new Event("move"));
    }
    const [base, theirs] = [
      this.#base,
      { ...editor.wire.read(sheet), rejected: editor.markup.rejected },
    ];
    if ([base, ...this.#unanswered].some((known) => alike(known, theirs, editor.rules))) {
      this.#agree(theirs, sheet.revision);
      // Confirming vouches for every label, and the person has not looked for the new ones.
      if (relabelled)
        say("The labels were changed in Set up. Check this again before you confirm it.");
      if (relabelled) this.#soon(0);
      return !relabelled;
    }
    showSaving("unsaved");
    const chosen = await this.#choose(base, editor.markup, theirs);
    this.#agree(theirs, sheet.revision);
    editor.apply(this.#fitted(chosen), null);
    return false;
  }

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
