import assert from "node:assert/strict";
import { test } from "node:test";
import { digitOf, keyCaption, nameOf } from "#static/annotate/keyboard.js";

const press = (key, code, held = {}) => ({
  key,
  code,
  ...held,
  getModifierState: (name) => Boolean(held[name]),
});

test("a key has the same name with Caps Lock, in another alphabet, and with Command", () => {
  assert.equal(nameOf(press("R", "KeyR")), "r");
  assert.equal(nameOf(press("к", "KeyR")), "r");
  assert.equal(nameOf(press("я", "KeyZ", { metaKey: true })), "Ctrl+z");
  assert.equal(
    nameOf(press("ArrowLeft", "ArrowLeft", { ctrlKey: true, shiftKey: true })),
    "Ctrl+Shift+Left",
  );
});

test("AltGr types a character, and is no shortcut", () => {
  assert.equal(nameOf(press("?", "KeyW", { ctrlKey: true, altKey: true, AltGraph: true })), "?");
});

test("the top row gives digits on a French keyboard", () => {
  assert.equal(digitOf(press("é", "Digit2")), "2");
  assert.equal(digitOf(press("a", "KeyQ")), null);
});

test("a command is shown with Shift where a label has its letter", () => {
  const rules = { labelWithKey: (key) => key === "s" };
  assert.deepEqual(
    ["s", "f", "Escape"].map((name) => keyCaption(name, rules)),
    ["Shift+S", "F", "Esc"],
  );
});
