// Selecting, resizing and linking with the mouse.

import { byId, closest } from "../shared/dom.js";
import { must } from "../shared/must.js";
import * as edits from "./edits.js";
import { chooseEnd } from "./linking.js";
import { entityOf, find, findEntity } from "./markup.js";
import { LINE_HEIGHT } from "./rows.js";
import { hull } from "./spans.js";

/** @import { Editor } from "./editor.js" */
/** @import { Screen, TaskScreen } from "./screen.js" */
/** @import { Point } from "./shapes.js" */
/** @import { Span } from "./spans.js" */

/**
 * @typedef {ReturnType<typeof locate>} Spot
 * @typedef {object} Gesture
 * @property {(now: Spot, event: PointerEvent) => void} drag For every move.
 * @property {(end: Spot) => void} drop
 */

const DRAG_PIXELS = 4;

/**
 * What lies under the pointer: a `point` on the paper, the nearest `character`, and any `item`.
 * @param {TaskScreen} screen
 * @param {PointerEvent} event
 */
function locate({ editor, view }, event) {
  const { left, top } = byId("rows").getBoundingClientRect();
  /** @type {Point} */
  const point = [event.clientX - left, event.clientY - top];
  const row = view.rowAt(point[1]);
  const character = view.rows.characterAt(row, point[0]);
  const element = document.elementFromPoint(event.clientX, event.clientY);
  const drawn = find(editor.markup, element?.closest("[data-id]")?.getAttribute("data-id"));
  const onText = !row.blank && point[1] >= row.y && point[1] <= row.y + LINE_HEIGHT;
  const [low, high] = view.rows.pieces(character)[0].x;
  const onWord = onText && point[0] > low - 8 && point[0] < high + 8;
  // Boxes lie on top of one another, and the smallest is the one meant.
  const onBox = element?.closest(".boxes");
  const item = onBox && onText ? (editor.entityAround(character) ?? drawn) : drawn;
  return {
    point,
    character,
    item,
    onWord,
    onTag: item?.fragments && !onBox,
    grip: element instanceof SVGElement ? element.dataset : {},
  };
}

/**
 * The words from one character to another; or just those characters, with Alt held.
 * @param {Editor} editor
 * @param {Span} span
 * @param {PointerEvent} event
 */
function snapped({ words }, span, event) {
  const { byCharacter } = words;
  words.byCharacter ||= event.altKey;
  const result = words.snap(span);
  words.byCharacter = byCharacter;
  return result;
}

/** @param {TaskScreen} screen @param {DOMStringMap} grip @returns {Gesture} */
function resizing({ editor }, grip) {
  const [entity, part, edge] = [must(editor.entity), Number(grip.part), grip.edge];
  const fragment = entity.fragments[part];
  const fixed = edge === "0" ? fragment[1] : fragment[0];
  return {
    drag({ character }, event) {
      const word = snapped(editor, character, event);
      /** @type {Span | null} */
      const span = word && (edge === "0" ? [word[0], fixed] : [fixed, word[1]]);
      if (span && span[0] < span[1]) editor.select({ span });
    },
    drop() {
      if (editor.span) edits.setFragments(editor, entity, entity.fragments.with(part, editor.span));
    },
  };
}

/** @param {TaskScreen} screen @param {Spot} start @returns {Gesture} */
function linking(screen, start) {
  const { editor, view } = screen;
  const from = entityOf(editor.markup, start.item?.id);
  return {
    drag({ point, item }) {
      view.dragLine = { from: from.id, line: [start.point, point] };
      view.hovered = item?.id;
      view.paint();
    },
    /** @param {Spot} spot */
    drop({ item }) {
      if (item?.fragments && item.id !== from.id) edits.link(editor, from, item);
      else editor.select({ id: from.id });
    },
  };
}

/** @param {TaskScreen} screen @param {Spot} start @param {PointerEvent} event @returns {Gesture} */
function selecting({ editor }, start, { shiftKey }) {
  const whole =
    findEntity(editor.markup, editor.mode?.partOf) ?? (shiftKey ? editor.entity : undefined);
  return {
    drag({ character }, event) {
      const span = snapped(editor, hull(start.character, character), event);
      if (span) editor.select({ span, backward: character[0] < start.character[0] });
    },
    drop() {
      if (whole && editor.span) edits.togglePart(editor, whole, editor.span);
    },
  };
}

/** @param {TaskScreen} screen @param {Spot} spot @param {PointerEvent} event */
function click({ editor }, { item, character, onWord, onTag }, event) {
  const { mode, entity, span } = editor;
  const word = onWord && snapped(editor, character, event);
  // A second click on one of an entity's words goes through to it, to mark something inside.
  const through = word && !onTag && item === entity && editor.focus?.clicked;
  if (mode?.linking && item?.fragments) chooseEnd(editor, item.id);
  else if (mode?.partOf && word)
    edits.togglePart(editor, entityOf(editor.markup, mode.partOf), word);
  else if (event.shiftKey && entity && item?.fragments && item !== entity)
    edits.link(editor, entity, item);
  else if (event.shiftKey && span && word) editor.select({ span: hull(span, word) });
  else if (item && !(through && `${word}` !== `${item.fragments}`))
    editor.select({ id: item.id, clicked: true });
  else editor.select(word ? { span: word } : null);
}

/** @param {Screen} screen */
export function listenToMouse(screen) {
  const paper = byId("paper");
  /** @param {PointerEvent} event */
  const ready = (event) => screen.accepts(event) && screen.view.rows.list.length;
  /** @type {{start: Spot, gesture: Gesture, editor: Editor, dragged: boolean} | null} */
  let press = null;

  paper.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !screen.hasTask() || !ready(event) || closest(event, "#popover"))
      return;
    const start = locate(screen, event);
    let gesture = selecting(screen, start, event);
    if (start.grip.edge) gesture = resizing(screen, start.grip);
    else if (start.onTag) gesture = linking(screen, start);
    press = { start, gesture, editor: screen.editor, dragged: false };
    paper.setPointerCapture(event.pointerId);
  });

  paper.addEventListener("pointermove", (event) => {
    if (!screen.hasTask() || !ready(event)) return;
    if (press?.editor !== screen.editor) {
      return screen.hover(closest(event, "[data-id]") ? locate(screen, event).item?.id : null);
    }
    const now = locate(screen, event);
    const { start, gesture } = press;
    press.dragged ||=
      Math.hypot(...now.point.map((value, axis) => value - start.point[axis])) > DRAG_PIXELS;
    if (press.dragged) screen.perform(event, { run: () => gesture.drag(now, event) });
  });

  /** @param {PointerEvent} event */
  const release = (event) => {
    if (!press) return;
    const { start, gesture, dragged, editor } = press;
    press = screen.view.dragLine = null;
    if (!screen.hasTask() || editor !== screen.editor) return;
    if (event.type === "pointercancel") return screen.draw();
    const run = () => (dragged ? gesture.drop(locate(screen, event)) : click(screen, start, event));
    screen.perform(event, { run });
  };
  paper.addEventListener("pointerup", release);
  paper.addEventListener("pointercancel", release);
  paper.addEventListener("pointerleave", () => screen.hover(null));
}
