// Going from one task to another.

import { api, ApiError } from "../shared/api.js";
import { Advice } from "./advice.js";
import { discardDraft, taskWithDraft } from "./drafts.js";
import { Editor } from "./editor.js";
import { failure, nothingToDo } from "./empty.js";
import { explain, say } from "./messages.js";
import { Rules } from "./rules.js";
import { Saver } from "./saver.js";
import { afterPaint, measure, takeSeconds } from "./timing.js";

const QUEUES = ["passage", "note", "pair"];
/** These are reached from other pages. */
const PASSING = ["test", "sample", "mistake"];

export class Tasks {
  queue = "passage";
  project;
  rules;
  /** Input from before this time was meant for another task. */
  readySince = Infinity;
  #screen;
  #saver;
  #advice;
  /** While going back: the earlier tasks not yet revisited, newest first. */
  #trail = null;

  constructor(screen) {
    this.#screen = screen;
    addEventListener("beforeunload", (event) => this.#saver?.unsaved && event.preventDefault());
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

  finish(action, comment) {
    const { inputAt } = this.#screen;
    this.#advice.dropUnseen(inputAt);
    return this.#busy(async () => {
      if (!(await this.#saver.finish(action, comment))) return;
      this.#trail = null;
      await this.#open("next", inputAt, () => this.#next());
    });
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
    this.readySince = Infinity;
    this.#screen.setBusy(true);
    if (this.#advice) this.#advice.paused = true;
    try {
      await job();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      say(explain(error));
    } finally {
      if (this.#advice) this.#advice.paused = false;
      this.readySince = performance.now();
      this.#screen.setBusy(false);
    }
  }

  async #open(name, since, fetchSheet) {
    this.#saver?.close();
    this.#saver = this.#advice = null;
    let sheet;
    try {
      sheet = await fetchSheet();
      if (sheet?.schema_revision !== this.rules.revision) await this.#loadProject();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return this.#screen.showInstead(
        failure(error, () => this.#busy(() => this.#open(name, performance.now(), fetchSheet))),
      );
    }
    if (!sheet) return this.#screen.showInstead(nothingToDo(this.project, this.rules, this.queue));
    this.queue = sheet.queue;
    if (sheet.state !== "open") history.replaceState(null, "", `?task=${sheet.task}`);
    const editor = new Editor(sheet, sheet.labels ? new Rules(this.project, sheet.labels) : this.rules);
    this.#saver = new Saver(editor, this.project);
    this.#advice = new Advice(editor);
    this.#screen.show(editor);
    takeSeconds();
    await new Promise(afterPaint);
    measure(name, since);
    // Splitting a long note into words now spares the first key that wait.
    setTimeout(() => editor.words.after(0));
    await this.#saver.restore();
  }
}
