// The screen as a whole: it runs what the person asks for, and redraws once afterwards.

import { byId } from "../shared/dom.js";
import { applies } from "./commands.js";
import { drawControls, drawPopover } from "./controls.js";
import { say } from "./messages.js";
import { drawAbout, drawLinks, drawPanels, revealLink } from "./panels.js";
import { Tasks } from "./tasks.js";
import { afterPaint, measure } from "./timing.js";
import { View } from "./view.js";

/** @import { Action } from "./commands.js" */
/** @import { Editor } from "./editor.js" */

/** @typedef {Screen & {editor: Editor}} TaskScreen */

export class Screen {
  /** @type {Editor | null} */
  editor = null;
  view = new View();
  tasks = new Tasks(this);
  /** When the key or click that is being handled happened. */
  inputAt = 0;
  #performing = false;
  #edited = false;
  #popover = false;

  constructor() {
    /** @param {() => unknown} action */
    const ifShown = (action) => () => {
      if (!this.editor) return;
      action();
      this.draw();
    };
    byId("scroller").addEventListener(
      "scroll",
      ifShown(() => this.view.scrolled()),
      { passive: true },
    );
    new ResizeObserver(ifShown(() => this.view.refit())).observe(byId("scroller"));
  }

  /** @returns {this is TaskScreen} */
  hasTask() {
    return this.editor !== null;
  }

  /** @param {UIEvent} event */
  accepts(event) {
    return event.timeStamp >= this.tasks.readySince && !this.tasks.isEnding;
  }

  /**
   * Run a command for a key or the mouse, unless that was pressed before this task was shown.
   * @param {UIEvent} event
   * @param {Action} command
   */
  perform(event, command) {
    if (!this.accepts(event) || !applies(command, this)) return;
    // The second half of a double click would act on whatever took the button's place.
    if (event.type === "click" && event.detail > 1 && !command.repeats) return;
    const { editor } = this;
    const before = editor?.focus;
    [this.inputAt, this.#performing, this.#edited] = [event.timeStamp, true, false];
    say("");
    try {
      if (command.always) command.run(this);
      else if (this.hasTask()) command.run(this);
    } finally {
      this.#performing = false;
    }
    if (!editor || editor !== this.editor) return;
    this.#popover = event.type === "pointerup" && !(this.#edited && !editor.link);
    if (event.type === "keydown") this.view.hovered = null;
    this.view.update();
    if (editor.focus !== before && event.type !== "pointerup") this.view.reveal();
    this.draw();
    if (editor.link && editor.focus !== before) revealLink();
    if (this.#edited) afterPaint(() => measure("edit", event.timeStamp));
  }

  /** @param {string | null} id */
  hover(id = null) {
    if (!this.hasTask() || id === this.view.hovered) return;
    this.view.hovered = id;
    this.view.paint();
    drawLinks(this);
  }

  draw() {
    if (!this.hasTask()) return;
    this.view.update();
    this.view.paint();
    drawPanels(this);
    drawControls(this);
    drawPopover(this, this.#popover);
  }

  /** @param {Editor} editor */
  show(editor) {
    this.editor = editor;
    this.#popover = false;
    for (const type of ["edit", "move"]) {
      editor.addEventListener(type, () => {
        this.#edited ||= type === "edit";
        if (!this.#performing && editor === this.editor) this.draw();
      });
    }
    this.#frame(null);
    drawAbout(editor.sheet);
    this.view.open(editor);
    this.draw();
    byId("scroller").focus({ preventScroll: true });
  }

  /**
   * Show a message in place of a task.
   * @param {HTMLElement} card
   */
  showInstead(card) {
    this.editor = null;
    for (const id of ["rows", "links", "question", "hints", "reason", "source", "spoken"])
      byId(id).replaceChildren();
    this.#frame(card);
  }

  /** @param {HTMLElement | null} card */
  #frame(card) {
    byId("empty").hidden = !card;
    byId("empty").replaceChildren(card ?? "");
    byId("main").dataset.queue = this.tasks.queue;
    for (const tab of byId("queues").querySelectorAll("button"))
      tab.setAttribute("aria-selected", `${tab.dataset.queue === this.tasks.queue}`);
  }

  /** @param {boolean} busy */
  setBusy(busy) {
    const main = byId("main");
    main.setAttribute("aria-busy", `${busy}`);
    if (busy) return;
    if (this.editor) main.dataset.task = `${this.editor.sheet.task}`;
    else delete main.dataset.task;
  }
}
