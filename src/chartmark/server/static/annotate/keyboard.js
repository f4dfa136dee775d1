// Naming key presses, the same on every keyboard layout.

/** @import { Rules } from "./rules.js" */

export const IS_MAC = /Mac|iPad/.test(navigator.platform);

/**
 * The digit on the key, also where the top row needs Shift for digits.
 * @param {KeyboardEvent} event
 */
export function digitOf({ key, code }) {
  return /^\d$/.test(key) ? key : (code.match(/^Digit(\d)$/)?.[1] ?? null);
}

/**
 * The Latin letter on the key, also when the layout types another alphabet.
 * @param {KeyboardEvent} event
 */
export function letterOf({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^[\p{L}\p{M}]$/u.test(key)
    ? (code.match(/^Key([A-Z])$/)?.[1].toLowerCase() ?? null)
    : null;
}

/**
 * The character typed, whatever Caps Lock says; null for a shortcut or a named key.
 * @param {KeyboardEvent} event
 */
export function characterOf(event) {
  const altGraph = event.getModifierState("AltGraph");
  if ([...event.key].length !== 1 || event.metaKey || (event.ctrlKey && !altGraph)) return null;
  if (event.altKey && !altGraph && !IS_MAC) return null;
  return event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
}

/**
 * Such as "r", "Space", "Shift+Tab" or "Ctrl+z". Command counts as Ctrl.
 * @param {KeyboardEvent} event
 */
export function nameOf(event) {
  if (characterOf(event)) return event.key === " " ? "Space" : (letterOf(event) ?? event.key);
  const held = [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
  ];
  return [...held.filter(Boolean), letterOf(event) ?? event.key.replace("Arrow", "")].join("+");
}

/** @type {Record<string, string>} */
const SIGNS = {
  Left: "←",
  Right: "→",
  Up: "↑",
  Down: "↓",
  Escape: "Esc",
  Delete: IS_MAC ? "⌫" : "Del",
  Ctrl: IS_MAC ? "⌘" : "Ctrl",
};

/**
 * How to show a key. A label's key comes first, so a command with that letter then takes Shift.
 * @param {string} name
 * @param {Rules} rules
 */
export function keyCaption(name, rules) {
  const parts = (rules.labelWithKey(name) ? `Shift+${name}` : name).split("+");
  return parts
    .map((part) => SIGNS[part] ?? (part.length === 1 ? part.toUpperCase() : part))
    .join("+");
}
