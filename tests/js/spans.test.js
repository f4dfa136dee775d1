import assert from "node:assert/strict";
import { test } from "node:test";
import { contains, firstIndex, merge, overlap } from "#static/annotate/spans.js";

test("firstIndex finds where a test starts to hold, or else the length", () => {
  const found = [0, 1, 3, 4, 9].map((least) => firstIndex([1, 3, 3, 8], (n) => n >= least));
  assert.deepEqual(found, [0, 0, 1, 3, 4]);
  assert.equal(
    firstIndex([], () => true),
    0,
  );
});

test("spans that only meet do not overlap", () => {
  assert.equal(overlap([0, 3], [3, 5]), false);
  assert.equal(overlap([3, 5], [0, 3]), false);
  assert.equal(overlap([0, 4], [3, 5]), true);
});

test("a span contains itself, and nothing that sticks out", () => {
  assert.equal(contains([2, 5], [2, 5]), true);
  assert.equal(contains([2, 5], [1, 5]), false);
  assert.equal(contains([2, 5], [2, 6]), false);
});

test("merge sorts, joins what meets or lies within the slack, and leaves its input", () => {
  const spans = [
    [8, 9],
    [0, 5],
    [1, 2],
    [5, 7],
  ];
  const before = structuredClone(spans);
  assert.equal(merge(spans).join(" "), "0,7 8,9");
  assert.equal(merge(spans, 1).join(" "), "0,9");
  assert.deepEqual(spans, before);
});
