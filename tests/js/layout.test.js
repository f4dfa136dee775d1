import assert from "node:assert/strict";
import { test } from "node:test";
import { contains, overlap } from "#static/annotate/spans.js";
import { entity, link, markupOf, TEXT } from "./notes.js";
import { CHARACTER } from "./page.js";

// These measure text as they load, so the page must be there first.
const { headroom, layOut } = await import("#static/annotate/layout.js");
const { layOutChanges } = await import("#static/annotate/relayout.js");

/** The text in rows of so many characters. */
function rowsOf(length) {
  const list = Array.from({ length: Math.ceil(TEXT.length / length) }, (_, index) => ({ index }));
  const pieces = (span) =>
    list.flatMap((row) => {
      const start = row.index * length;
      const x = span.map((at) => CHARACTER * Math.max(0, Math.min(length, at - start)));
      return x[0] < x[1] ? [{ row, x }] : [];
    });
  return { list, pieces, width: length * CHARACTER };
}

const signs = (...words) => words.map((each) => entity(each, "Sign"));
const boxOf = (layout, id) => layout.marks.get(id).boxes[0];
const pairsOf = (items) => items.flatMap((a, place) => items.slice(0, place).map((b) => [a, b]));

test("an outer entity's label lies above the one inside it", () => {
  const layout = layOut(markupOf(signs("red itchy rash", "itchy")), rowsOf(80));
  const placed = ["itchy", "red itchy rash"].map((id) => boxOf(layout, id));
  assert.deepEqual(
    placed.map(({ depth, lane }) => `${depth} ${lane}`),
    ["0 0", "1 1"],
  );
});

test("labels wider than their words cover no other label, and stay over their words", () => {
  const words = ["75", "mg", "and", "then", "red", "itchy", "rash"];
  const layout = layOut(markupOf(words.map((each) => entity(each, "AdverseEvent"))), rowsOf(80));
  const boxes = words.map((id) => boxOf(layout, id));
  for (const [a, b] of pairsOf(boxes)) assert.ok(a.lane !== b.lane || !overlap(a.tag, b.tag));
  for (const { tag, x } of boxes) assert.ok(overlap(tag, x));
});

test("parts are numbered, and an entity that wraps is named again", () => {
  const [red, fever] = signs("red", "fever");
  const parts = {
    ...red,
    fragments: [...red.fragments, ...fever.fragments],
    attributes: { negated: "true" },
  };
  const { marks } = layOut(markupOf([parts, entity("warfarin", "Drug")]), rowsOf(27));
  const captions = (id) => marks.get(id).boxes.map(({ caption }) => caption);
  assert.deepEqual(captions("red"), ["Sign 1/2 · negated", "Sign 2/2"]);
  assert.deepEqual(captions("warfarin"), ["Drug", "… Drug"]);
});

test("a link passes over a shorter one, and the row makes room for both", () => {
  const links = [link("Took", "a", "fever"), link("aspirin", "b", "rash")];
  const [entities, rows] = [signs("Took", "aspirin", "rash", "fever"), rowsOf(80)];
  const { arcs, lanes } = layOut(markupOf(entities, links), rows);
  const [long, short] = arcs.map(({ runs }) => runs[0]);
  assert.deepEqual([long.lane, short.lane], [1, 0]);
  assert.ok(contains(long.x, short.x));
  assert.ok(headroom(lanes.get(rows.list[0])) > headroom({ tags: 1, arcs: 1 }));
});

test("links of one type from one entity share a run", () => {
  const links = [
    link("aspirin", "causes", "rash"),
    link("aspirin", "causes", "fever"),
    link("aspirin", "treats", "red"),
  ];
  const { arcs } = layOut(markupOf(signs("aspirin", "red", "rash", "fever"), links), rowsOf(80));
  assert.equal(arcs[0].runs[0], arcs[1].runs[0]);
  assert.notEqual(arcs[0].runs[0], arcs[2].runs[0]);
});

test("a link to the next row leaves from below, and longer ones go down the margin apart", () => {
  const links = [
    link("Took", "a", "warfarin"),
    link("Took", "b", "fever"),
    link("aspirin", "c", "fever"),
  ];
  const entities = signs("Took", "aspirin", "warfarin", "fever");
  const [near, far, other] = layOut(markupOf(entities, links), rowsOf(19)).arcs;
  assert.deepEqual([near.margin, near.ports.map(({ below }) => below)], [undefined, [true, false]]);
  assert.deepEqual(
    far.runs.map(({ row }) => row.index),
    [0, 3],
  );
  assert.deepEqual([far.margin.x, other.margin.x], [-14, -18]);
});

test("laying out a change gives the same as laying out all, and reuses untouched rows", () => {
  const rows = rowsOf(19);
  const before = markupOf(signs("aspirin", "warfarin", "fever"), [
    link("aspirin", "with", "warfarin"),
  ]);
  const after = { ...before, entities: [...before.entities, ...signs("75 mg")] };
  const [first, second] = [layOutChanges(before, rows), layOutChanges(after, rows)];
  assert.deepEqual(second, layOut(after, rows));
  assert.equal(second.marks.get("fever"), first.marks.get("fever"));
  assert.notEqual(second.marks.get("aspirin"), first.marks.get("aspirin"));
});
