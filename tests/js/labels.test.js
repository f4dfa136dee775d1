import assert from "node:assert/strict";
import { test } from "node:test";
import { completeSchema, PALETTE } from "#static/shared/labels.js";

test("labels get the digits that no other has, while any last", () => {
  const entities = [{}, { key: "1" }, ...Array(9).fill({})];
  const keys = completeSchema({ entities }).entities.map(({ key }) => key);
  assert.deepEqual(keys, [..."2134567890", null]);
});

test("a colour that was chosen stays, and the palette goes round for the rest", () => {
  const entities = [{ colour: "#123456" }, ...Array(PALETTE.length).fill({})];
  const colours = completeSchema({ entities }).entities.map(({ colour }) => colour);
  assert.deepEqual(colours, ["#123456", ...PALETTE.slice(1), PALETTE[0]]);
});
