import assert from "node:assert/strict";
import { test } from "node:test";
import { Offsets } from "#static/annotate/offsets.js";

const TEXT = "😀a𝛼𝛽 dose😀";
const POINTS = [...TEXT];

test("every range of code points reads as the same characters, and is written back the same", () => {
  const offsets = new Offsets(TEXT);
  for (let start = 0; start < POINTS.length; start++) {
    for (let end = start + 1; end <= POINTS.length; end++) {
      const sheet = { entities: [{ id: "a", fragments: [[start, end]] }], relations: [] };
      const markup = offsets.read(sheet);
      assert.equal(
        TEXT.slice(...markup.entities[0].fragments[0]),
        POINTS.slice(start, end).join(""),
      );
      assert.deepEqual(offsets.write(markup), sheet);
    }
  }
});

test("a link has an id on the page only, as the server refuses unknown fields", () => {
  const offsets = new Offsets(TEXT);
  const sheet = { entities: [], relations: [{ label: "dose", head: "a", tail: "b" }] };
  assert.equal(offsets.read(sheet).relations[0].id, "a b dose");
  assert.deepEqual(offsets.write(offsets.read(sheet)), sheet);
});
