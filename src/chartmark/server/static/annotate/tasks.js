// Going from one task to another.

import { ApiError, api, hasStatus } from "../shared/api.js";
import { watchErasures } from "../shared/erasures.js";
import { must } from "../shared/must.js";
import { discardDraft, taskWithDraft } from "./drafts.js";
import { Editor } from "./editor.js";
import { failure, gone, nothingToDo } from "./empty.js";
import { explain, say, showTrouble } from "./messages.js";
import { Rules } from "./rules.js";
import { Saver } from "./saver.js";
import { Suggestions } from "./suggestions.js";
import { afterPaint, measure, takeSeconds } from "./timing.js";

/** @import { Project } from "../shared/labels.js" */
/** @import { Sheet } from "./markup.js" */
/** @import { Ending } from "./saver.js" */
/** @import { Screen } from "./screen.js" */

/** @typedef {Sheet["queue"]} Queue */

/** @type {Queue[]} */
const QUEUES = ["passage", "note", "pair"];
/**
 * These are reached from other pages.
 * @type {Queue[]}
 */
const PASSING = ["test", "sample", "mistake"];
const SLOW_MS = 4000;

/** @param {string | null | undefined} name */
export const queueNamed = (name) => [...QUEUES, ...PASSING].find((queue) => queue === name);

export class Tasks {
  /** @type {Queue} */
  queue = "passage";
  /** @type {Project | undefined} */
  project;
  /** @type {Rules | undefined} */
  rules;
  /** Input from before this time was meant for another task. */
  readySince = Infinity;
  #screen;
  /** @type {Saver | null} */
  #saver = null;
  /** @type {Suggestions | null} */
  #suggestions = null;
  #jobs = 0;
  /**
   * While going back: the earlier tasks not yet revisited, newest first.
   * @type {Reply<"GET /tasks/recent"> | null}
   */
  #trail = null;

  /** @param {Screen} screen */
  constructor(screen) {
    this.#screen = screen;
    addEventListener("beforeunload", (event) => this.#saver?.unsaved && event.preventDefault());
    watchErasures(() => this.#checkStillThere());
  }

  /** Open what the address asks for. */
  start() {
    const query = new URLSearchParams(location.search);
    const [task, note] = [query.get("task"), query.get("note")];
    this.queue = queueNamed(query.get("queue")) ?? this.queue;
    return this.#busy(() =>
      this.#open("open", 0, async () => {
        await this.#loadProject();
        if (task !== null) return this.#task(Number(task));
        if (note !== null) return api("POST /tasks/note", { body: { note } });
        return (await this.#interrupted()) ?? this.#next();
      }),
    );
  }

  /** Whether the task has been ended here, and the server is yet to have that. */
  get isEnding() {
    return Boolean(this.#saver?.isEnding);
  }

  /** @param {Ending["action"]} action @param {string} [comment] */
  finish(action, comment) {
    must(this.#suggestions).dropUnseen(this.#screen.inputAt);
    return this.#busy(() => must(this.#saver).finish(action, comment));
  }

  /** @param {Ending["action"]} action */
  #ended(action) {
    const { inputAt, editor } = this.#screen;
    if (action === "reopen")
      return this.#busy(() =>
        this.#open("open", inputAt, () => this.#task(must(editor).sheet.task)),
      );
    this.#trail = null;
    return this.#busy(() => this.#open("next", inputAt, () => this.#next()));
  }

  /** After an erasure, which may have taken this note. */
  async #checkStillThere() {
    const { editor } = this.#screen;
    /** @type {unknown} */
    const error = editor && (await this.#task(editor.sheet.task).catch((failed) => failed));
    if (hasStatus(error, 404) && editor === this.#screen.editor) this.#gone();
  }

  #gone() {
    this.#saver?.discard();
    this.#saver = this.#suggestions = null;
    for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
    this.#screen.showInstead(gone());
    this.#screen.setBusy(this.#jobs > 0);
  }

  /** @param {Queue} queue */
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
        const recent = (await api("GET /tasks/recent", { query: { limit: 200 } })).filter(
          ({ queue }) => queue === this.queue,
        );
        this.#trail = recent.slice(
          recent.findIndex(({ task }) => task === this.#screen.editor?.sheet.task) + 1,
        );
      }
      const earlier = this.#trail.shift();
      if (!earlier) return say("There is nothing earlier in this queue.");
      await this.#open("open", this.#screen.inputAt, () => this.#task(earlier.task));
    });
  }

  /** @param {number} task */
  #task = (task) => api("GET /tasks/{task}", { path: { task } });

  async #next() {
    history.replaceState(null, "", `?queue=${this.queue}`);
    return api("POST /tasks/next", { body: { unit: this.queue } });
  }

  /** A task whose last edit never reached the server. */
  async #interrupted() {
    const project = must(this.project);
    const task = taskWithDraft(project);
    if (!task) return undefined;
    try {
      return await this.#task(task);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
      discardDraft(project, task);
      return undefined;
    }
  }

  async #loadProject() {
    this.project = await api("GET /project");
    this.rules = new Rules(this.project);
  }

  /** @param {() => unknown} then */
  #leave(then) {
    return this.#busy(async () => {
      if (!this.#saver || (await this.#saver.leave())) await then();
    });
  }

  /**
   * Take no input until the job is done and its result is on the screen.
   * @param {() => unknown} job
   */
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

  /**
   * @param {string} name
   * @param {number} since
   * @param {() => Promise<Sheet | null>} fetchSheet
   * @returns {Promise<void>}
   */
  async #open(name, since, fetchSheet) {
    this.#saver?.close();
    this.#saver = this.#suggestions = null;
    let sheet;
    const slow = setTimeout(() => showTrouble("Still waiting for chartmark to answer…"), SLOW_MS);
    try {
      sheet = await fetchSheet();
      if (!this.rules || sheet?.schema_revision !== this.rules.revision) await this.#loadProject();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return this.#screen.showInstead(
        failure(error, () => this.#busy(() => this.#open(name, performance.now(), fetchSheet))),
      );
    } finally {
      clearTimeout(slow);
      showTrouble("");
    }
    const [project, rules] = [must(this.project), must(this.rules)];
    if (!sheet) return this.#screen.showInstead(nothingToDo(project, rules, this.queue));
    this.queue = sheet.queue;
    if (sheet.state !== "open") history.replaceState(null, "", `?task=${sheet.task}`);
    const editor = new Editor(sheet, sheet.labels ? new Rules(project, sheet.labels) : rules);
    this.#saver = new Saver(editor, project);
    this.#saver.addEventListener("ended", (event) =>
      this.#ended(/** @type {CustomEvent<Ending["action"]>} */ (event).detail),
    );
    this.#saver.addEventListener("gone", () => this.#gone());
    this.#suggestions = new Suggestions(editor, () => this.#jobs > 0 || this.isEnding);
    this.#screen.show(editor);
    takeSeconds();
    await new Promise((painted) => afterPaint(() => painted(null)));
    measure(name, since);
    // Splitting a long note into words now spares the first key that wait.
    setTimeout(() => editor.words.after(0));
    await this.#saver.restore();
  }
}
