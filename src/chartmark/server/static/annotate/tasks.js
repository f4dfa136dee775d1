// Going from one task to another.

import { ApiError, api } from "../shared/api.js";
import { watchErasures } from "../shared/erasures.js";
import { discardDraft, taskWithDraft } from "./drafts.js";
import { Editor } from "./editor.js";
import { failure, gone, nothingToDo } from "./empty.js";
import { explain, say, showTrouble } from "./messages.js";
import { Rules } from "./rules.js";
import { Saver } from "./saver.js";
import { Suggestions } from "./suggestions.js";
import { afterPaint, measure, takeSeconds } from "./timing.js";

const QUEUES = ["passage", "note", "pair"];
/** These are reached from other pages. */
const PASSING = ["test", "sample", "mistake"];
const SLOW_MS = 4000;

export class Tasks {
  queue = "passage";
  project;
  rules;
  /** Input from before this time was meant for another task. */
  readySince = Infinity;
  #screen;
  #saver;
  #suggestions;
  #jobs = 0;
  /** While going back: the earlier tasks not yet revisited, newest first. */
  #trail = null;

  constructor(screen) {
    this.#screen = screen;
    addEventListener("beforeunload", (event) => this.#saver?.unsaved && event.preventDefault());
    watchErasures(() => this.#checkStillThere());
  }

  /** Open what the address asks for. */
  start() {
    const query = new URLSearchParams(location.search);
    if ([...QUEUES, ...PASSING].includes(query.get("queue"))) this.queue = query.get("queue");
    return this.#busy(() =>
      this.#open("open", 0, async () => {
        await this.#loadProject();
        if (query.has("task")) return this.#task(query.get("task"));
        if (query.has("note")) return api("POST", "/tasks/note", { note: query.get("note") });
        return (await this.#interrupted()) ?? this.#next();
      }),
    );
  }

  /** Whether the task has been ended here, and the server is yet to have that. */
  get isEnding() {
    return Boolean(this.#saver?.isEnding);
  }

  finish(action, comment) {
    this.#suggestions.dropUnseen(this.#screen.inputAt);
    return this.#busy(() => this.#saver.finish(action, comment));
  }

  #ended(action) {
    const { inputAt, editor } = this.#screen;
    if (action === "reopen")
      return this.#busy(() => this.#open("open", inputAt, () => this.#task(editor.sheet.task)));
    this.#trail = null;
    return this.#busy(() => this.#open("next", inputAt, () => this.#next()));
  }

  /** After an erasure, which may have taken this note. */
  async #checkStillThere() {
    const { editor } = this.#screen;
    const error = editor && (await this.#task(editor.sheet.task).catch((failed) => failed));
    if (error?.status === 404 && editor === this.#screen.editor) this.#gone();
  }

  #gone() {
    this.#saver.discard();
    this.#saver = this.#suggestions = null;
    for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
    this.#screen.showInstead(gone());
    this.#screen.setBusy(this.#jobs > 0);
  }

  switchTo(queue) {
    return this.#leave(() => {
      [this.queue, this.#trail] = [queue, null];
      return this.#open("open", this.#screen.inputAt, () => this.#next());
    });
  }

  nextQueue() {
    return this.switchTo(QUEUES[(QUEUES.indexOf(this.queue) + 1) % QUEUES.length]);
  }

  back() {
    return this.#leave(async () => {
      if (!this.#trail) {
        const recent = (await api("GET", "/tasks/recent?limit=200")).filter(
          ({ queue }) => queue === this.queue,
        );
        this.#trail = recent.slice(
          recent.findIndex(({ task }) => task === this.#screen.editor?.sheet.task) + 1,
        );
      }
      if (!this.#trail.length) return say("There is nothing earlier in this queue.");
      const { task } = this.#trail.shift();
      await this.#open("open", this.#screen.inputAt, () => this.#task(task));
    });
  }

  #task = (number) => api("GET", `/tasks/${encodeURIComponent(number)}`);

  async #next() {
    history.replaceState(null, "", `?queue=${this.queue}`);
    return api("POST", "/tasks/next", { unit: this.queue });
  }

  /** A task whose last edit never reached the server. */
  async #interrupted() {
    const task = taskWithDraft(this.project);
    try {
      return task && (await this.#task(task));
    } catch (error) {
      if (![403, 404].includes(error.status)) throw error;
      return discardDraft(this.project, task);
    }
  }

  async #loadProject() {
    this.project = await api("GET", "/project");
    this.rules = new Rules(this.project);
  }

  #leave(then) {
    return this.#busy(async () => {
      if (!this.#saver || (await this.#saver.leave())) await then();
    });
  }

  /** Take no input until the job is done and its result is on the screen. */
  async #busy(job) {
    this.#jobs++;
    this.readySince = Infinity;
    this.#screen.setBusy(true);
    try {
      await job();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      say(explain(error));
    } finally {
      if (--this.#jobs === 0) {
        this.readySince = performance.now();
        this.#screen.setBusy(false);
      }
    }
  }

  async #open(name, since, fetchSheet) {
    this.#saver?.close();
    this.#saver = this.#suggestions = null;
    let sheet;
    const slow = setTimeout(() => showTrouble("Still waiting for chartmark to answer…"), SLOW_MS);
    try {
      sheet = await fetchSheet();
      if (sheet?.schema_revision !== this.rules.revision) await this.#loadProject();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return this.#screen.showInstead(
        failure(error, () => this.#busy(() => this.#open(name, performance.now(), fetchSheet))),
      );
    } finally {
      clearTimeout(slow);
      showTrouble("");
    }
    if (!sheet) return this.#screen.showInstead(nothingToDo(this.project, this.rules, this.queue));
    this.queue = sheet.queue;
    if (sheet.state !== "open") history.replaceState(null, "", `?task=${sheet.task}`);
    const editor = new Editor(
      sheet,
      sheet.labels ? new Rules(this.project, sheet.labels) : this.rules,
    );
    this.#saver = new Saver(editor, this.project);
    this.#saver.addEventListener("ended", ({ detail }) => this.#ended(detail));
    this.#saver.addEventListener("gone", () => this.#gone());
    this.#suggestions = new Suggestions(editor, () => this.#jobs > 0 || this.isEnding);
    this.#screen.show(editor);
    takeSeconds();
    await new Promise(afterPaint);
    measure(name, since);
    // Splitting a long note into words now spares the first key that wait.
    setTimeout(() => editor.words.after(0));
    await this.#saver.restore();
  }
}
