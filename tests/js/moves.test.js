import assert from "node:assert/strict";
import { test } from "node:test";
import { extend, toEntity, toWord } from "#static/annotate/moves.js";
import { at, editorOf, entity, TEXT } from "./notes.js";

const selected = (editor) => TEXT.slice(...editor.span);

test("the first step goes to the task's first word, or back to its last", () => {
  const [start, end] = at("aspirin 75 mg");
  const words = [1, -1].map((step) => {
    const editor = editorOf([], [], { start, end });
    toWord(editor, step);
    return selected(editor);
  });
  assert.deepEqual(words, ["aspirin", "mg"]);
});

test("a step from an entity goes into it", () => {
  const editor = editorOf([entity("red itchy rash", "Sign")]);
  editor.select({ id: "red itchy rash" });
  toWord(editor, 1);
  assert.equal(selected(editor), "red");
});

test("shrinking past one word turns the selection round", () => {
  const editor = editorOf();
  editor.select({ span: at("itchy rash") });
  const steps = [-1, -1, 1, 1].map((step) => {
    extend(editor, step, false);
    return selected(editor);
  });
  assert.deepEqual(steps, ["itchy", "red itchy", "itchy", "itchy rash"]);
});

test("entities come in reading order, round and round, within the task", () => {
  const entities = ["fever", "warfarin", "aspirin"].map((words) => entity(words, "Drug"));
  const editor = editorOf(entities, [], { end: at("rash")[1] });
  const visited = [1, 1, 1, -1].map((step) => {
    toEntity(editor, step);
    return editor.entity.id;
  });
  assert.deepEqual(visited, ["aspirin", "warfarin", "aspirin", "warfarin"]);
});
