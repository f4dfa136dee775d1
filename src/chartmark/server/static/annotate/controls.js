// The buttons and key hints, which follow what is selected.

import { byId, h } from "../shared/dom.js";
import { must } from "../shared/must.js";
import { applies, asksPair, COMMANDS } from "./commands.js";
import { applyLabel } from "./edits.js";
import { keyCaption } from "./keyboard.js";
import { entityOf } from "./markup.js";
import { LINE_HEIGHT } from "./rows.js";
import { clamp } from "./spans.js";
import { quoted } from "./wording.js";

/** @import { Attributes, Child } from "../shared/dom.js" */
/** @import { EntityLabel } from "../shared/labels.js" */
/** @import { Action, Handler } from "./commands.js" */
/** @import { TaskScreen } from "./screen.js" */

const POPOVER_LABELS = 12;

/**
 * @param {TaskScreen} screen
 * @param {Action} run
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function button(screen, run, attributes, ...children) {
  // The focus stays on the note, so that Enter still confirms after a click.
  /** @param {Event} event */
  const onmousedown = (event) => event.preventDefault();
  return h(
    "button",
    { ...attributes, onmousedown, onclick: (event) => screen.perform(event, run) },
    children,
  );
}

/** @param {TaskScreen} screen @param {string} name @param {Attributes} attributes */
function commandButton(screen, name, attributes = {}) {
  const command = COMMANDS[name];
  const title = typeof command.title === "function" ? command.title(screen) : command.title;
  const key = h("kbd", {}, keyCaption(command.keys[0], screen.editor.rules));
  const state = { "data-command": name, disabled: !applies(command, screen) };
  return button(screen, command, { ...state, ...attributes }, key, title);
}

/** @param {TaskScreen} screen @param {EntityLabel} label */
export function labelButton(screen, { name, key, colour, description }) {
  /** @type {Handler} */
  const run = ({ editor }) => applyLabel(editor, name);
  const attributes = { class: "label", title: description || name, style: { "--colour": colour } };
  // In Pairs, the digits give answers.
  const keyed = key && !(screen.editor.pair && /\d/.test(key));
  return button(screen, { run }, attributes, keyed ? h("kbd", {}, key) : null, h("span", {}, name));
}

/**
 * Replace the children only if they would look different, so that hover and focus stay.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function refill(parent, children) {
  const fresh = h("div", {}, children);
  const old = parent.childNodes;
  const same =
    fresh.childNodes.length === old.length &&
    [...fresh.childNodes].every((node, place) => node.isEqualNode(old[place]));
  if (!same) parent.replaceChildren(...fresh.childNodes);
}

/** @param {TaskScreen} screen @param {string} names */
const offered = (screen, names) =>
  names
    .split(" ")
    .filter((name) => applies(COMMANDS[name], screen))
    .map((name) => commandButton(screen, name));
/** @param {string} keys @param {string} words */
const tip = (keys, words) => h("span", {}, h("kbd", {}, keys), words);
/** @param {string} words */
const prompt = (words) => h("strong", {}, words);

/** @param {TaskScreen} screen */
function hints(screen) {
  const { editor } = screen;
  const { mode, markup } = editor;
  if (mode?.linking) {
    const { from } = mode.linking;
    const words = from ? `Link ${quoted(editor, entityOf(markup, from))} to…` : "Link from…";
    return [
      prompt(`${words} type a letter, or click`),
      tip("↑↓", "Scroll"),
      offered(screen, "moreLetters cancel"),
    ];
  }
  if (mode?.partOf) {
    return [
      prompt(`Select another part of ${quoted(editor, entityOf(markup, mode.partOf))}`),
      offered(screen, "addPart cancel"),
    ];
  }
  if (editor.link) return offered(screen, "keep nextType pickType flip remove nextLink link");
  if (editor.entity) {
    return [
      offered(screen, "remove label link attribute"),
      tip("Shift+←→", "Resize"),
      offered(screen, "part keep"),
    ];
  }
  if (editor.span) {
    return [
      !editor.pair && prompt("Press a label’s key"),
      offered(screen, "label"),
      tip("Shift+←→", "Extend"),
      offered(screen, "characters remove"),
    ];
  }
  if (asksPair(editor))
    return [prompt("Press the key of an answer"), offered(screen, "flipPair no")];
  return [
    tip("←→", "Select words, or drag over them"),
    offered(screen, "nextEntity nextLink link"),
  ];
}

/** @param {TaskScreen} screen */
export function drawControls(screen) {
  /** @param {string} name */
  const named = (name) => commandButton(screen, name);
  const onward = applies(COMMANDS.readOn, screen) ? "readOn" : "confirm";
  refill(byId("hints"), hints(screen));
  refill(byId("actions"), [
    offered(screen, "reopen"),
    ["back", "flag", "skip"].map(named),
    commandButton(screen, onward, { class: "primary" }),
  ]);
  refill(byId("tools"), ["undo", "redo", "guidelines", "keys"].map(named));
}

/** @param {TaskScreen} screen */
function popoverButtons(screen) {
  const { span, link, rules } = screen.editor;
  if (link) return offered(screen, "pickType flip keep remove");
  if (!span) return offered(screen, "link label attribute part keep remove");
  const more =
    rules.entities.length > POPOVER_LABELS && button(screen, COMMANDS.label, {}, "More…");
  return [rules.entities.slice(0, POPOVER_LABELS).map((label) => labelButton(screen, label)), more];
}

/**
 * After a click, the same commands beside the selection, to save the mouse a journey.
 * @param {TaskScreen} screen
 * @param {boolean} wanted
 */
export function drawPopover(screen, wanted) {
  const { editor, view } = screen;
  const popover = byId("popover");
  popover.hidden = !(wanted && editor.place && !editor.mode);
  if (popover.hidden) return;
  refill(popover, popoverButtons(screen));
  const { row, x } = must(view.rows.pieces(must(editor.place)).at(-1));
  const { top, bottom } = byId("scroller").getBoundingClientRect();
  const below = row.y + LINE_HEIGHT + 8;
  const fits = below + popover.offsetHeight < byId("scroller").scrollTop + bottom - top;
  popover.style.top = `${fits ? below : row.y - popover.offsetHeight - 24}px`;
  popover.style.left = `${clamp(x[0] - 12, 0, view.rows.width - popover.offsetWidth)}px`;
}
