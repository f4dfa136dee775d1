// Sending each key press to a letter on an entity, a label, an answer or a command.

import { byId, closest } from "../shared/dom.js";
import { answer, applies, asksPair, COMMANDS, pairChoices, placeOf } from "./commands.js";
import * as edits from "./edits.js";
import { characterOf, digitOf, letterOf, nameOf } from "./keyboard.js";
import { chooseEnd } from "./linking.js";

/** @import { Action } from "./commands.js" */
/** @import { Screen } from "./screen.js" */

const commands = Object.values(COMMANDS);

/**
 * What a typed character does ahead of any command, if anything.
 * @param {Screen} screen
 * @param {KeyboardEvent} event
 * @returns {Action | null}
 */
function typed(screen, event) {
  const character = characterOf(event);
  if (!screen.hasTask() || !character || character === " ") return null;
  const { editor, view } = screen;
  const digit = character === "?" ? null : digitOf(event);
  if (view.letters) {
    const [id] =
      [...view.letters].find(([, letter]) => letter === (letterOf(event) ?? digit)) ?? [];
    return { run: () => id && chooseEnd(editor, id) };
  }
  if (digit && asksPair(editor)) {
    const choice = pairChoices(editor)[placeOf(digit)];
    return { run: () => choice && answer(screen, choice) };
  }
  if (digit && editor.link) {
    const { link } = editor;
    const choice = edits.linkChoices(editor)[placeOf(digit)];
    return { run: () => choice && edits.setLink(editor, choice, [link]) };
  }
  const label = editor.rules.labelWithKey(character) ?? (digit && editor.rules.labelWithKey(digit));
  return label ? { run: () => edits.applyLabel(editor, label.name) } : null;
}

/** @param {Screen} screen */
export function listenToKeys(screen) {
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog")) return;
    const name = nameOf(event);
    if (closest(event, "button, a")) {
      if (name === "Enter" && event.repeat) event.preventDefault();
      if (["Enter", "Space", "Tab", "Shift+Tab"].includes(name)) return;
    }
    const named = commands.filter(({ keys }) => keys.includes(name));
    const command = typed(screen, event) || named.find((each) => applies(each, screen));
    if (command || (named.length && !name.endsWith("Tab"))) event.preventDefault();
    if (!command || (event.repeat && !command.repeats)) return;
    byId("scroller").focus({ preventScroll: true });
    screen.perform(event, command);
  });

  document.addEventListener("copy", (event) => {
    const { editor } = screen;
    if (!editor?.place || !getSelection()?.isCollapsed || document.querySelector("dialog")) return;
    event.clipboardData?.setData("text/plain", editor.sheet.text.slice(...editor.place));
    event.preventDefault();
  });
}
