import assert from "node:assert/strict";
import { test } from "node:test";
import { putEntity, removeEntity } from "#static/annotate/markup.js";
import { at, editorOf, entity, inWords } from "./notes.js";

const [rash, fever] = [entity("rash", "Sign"), entity("fever", "Sign")];

test("undo and redo bring back the selection too, and a new edit ends redo", () => {
  const editor = editorOf([rash]);
  editor.select({ id: "rash" });
  editor.apply(removeEntity(editor.markup, "rash"), null);
  editor.undo();
  assert.equal(editor.entity.id, "rash");
  editor.redo();
  assert.deepEqual([inWords(editor.markup), editor.focus], [[], null]);
  editor.undo();
  editor.apply(putEntity(editor.markup, fever));
  assert.equal(editor.canRedo, false);
});

test("an amendment is in every step, and is no step itself", () => {
  const editor = editorOf([rash]);
  editor.apply(removeEntity(editor.markup, "rash"));
  editor.amend((markup) => putEntity(markup, fever));
  editor.undo();
  assert.deepEqual(inWords(editor.markup), ["fever Sign", "rash Sign"]);
  assert.equal(editor.canUndo, false);
});

test("the target of selected words is the smallest entity around them", () => {
  const editor = editorOf([entity("red itchy rash", "Sign"), rash]);
  const targets = ["rash", "red", "fever"].map((words) => {
    editor.select({ span: at(words) });
    return editor.target?.id;
  });
  assert.deepEqual(targets, ["rash", "red itchy rash", undefined]);
});

test("a pair is asked about only while both its entities are there", () => {
  const editor = editorOf([rash, fever], [], { pair: ["fever", "rash"] });
  assert.deepEqual(editor.pair, [fever, rash]);
  editor.apply(removeEntity(editor.markup, "rash"));
  assert.equal(editor.pair, undefined);
});
